use gatewalk_sys::fs;
use itertools::Itertools;

use super::Code;
use super::settings::Settings;

const DESIGN: &str = r#"package shop.design
@Preview(name = "fun Not() {") @Preview annotation class Both
@Both annotation class Thrice
/** @Preview fun InAComment() {} */
@Composable fun Badge(content: @Composable () -> Unit = {}) { Text("new") }
val Green = Color(1)
@Composable fun <T> ColumnScope.Tint(value: T) { Box(Green, Badge::class) }
private fun helper() = "one"
@Thrice @Composable
private fun BadgePreview() { Badge() }
"#;
const CART: &str = r#"@file:JvmName("Carts")
package shop.cart
import shop.design.Badge as Dot
import shop.design.Tint
@Composable fun Cart() { Dot(); Text(stringResource(R.string.pay)); helper() }
@Composable fun Route(model: Model = hiltViewModel()) { Cart() }
@androidx.compose.ui.tooling.preview.Preview(widthDp = 1) @Composable fun CartPreview() { Cart() }
class Samples @Inject constructor() : Base({ }) {
    companion object { @[Preview Composable] fun BadgePreview() { Tint(this@Samples) } }
}
"#;
const STRINGS: &str = r#"<resources><string name="pay">Pay</string><string name="back">Back</string></resources>"#;

fn project() -> (tempfile::TempDir, Code) {
    let folder = tempfile::tempdir().unwrap();
    let saved = format!("\u{feff}{}", CART.replace('\n', "\r\n"));
    for (file, text) in [
        ("design/src/main/kotlin/my-badge.kt", DESIGN),
        ("app/src/main/kotlin/Cart.kt", &saved),
        ("app/src/main/res/values/strings.xml", STRINGS),
        (
            "app/src/main/kotlin/Widget.kt",
            "import androidx.glance.preview.Preview\n@Preview @Composable fun Widget() {}",
        ),
        ("app/src/test/kotlin/CartTest.kt", "@Preview @Composable fun InATest() {}"),
    ] {
        fs::write_atomic(&folder.path().join(file), text).unwrap();
    }
    let code = Code::read(&fs::resolve(folder.path())).unwrap();
    (folder, code)
}

#[test]
fn previews_are_found_with_their_classes_and_named_as_briefly_as_can_be() {
    let (folder, code) = project();
    let found = code.previews().map(|it| format!("{} {} {}", it.name, it.class, it.line)).collect_vec();
    let expected = [
        "CartPreview shop.cart.Carts 7",
        "shop.cart.Samples.Companion.BadgePreview shop.cart.Samples$Companion 9",
        "shop.design.BadgePreview shop.design.My_badgeKt 10",
    ];
    assert_eq!(found, expected);
    let line = |name| code.preview(folder.path(), name).map(|it| it.line).map_err(|error| error.to_string());
    for name in ["design.BadgePreview", "my-badge.kt", "design/src/main/kotlin/my-badge.kt:BadgePreview"] {
        assert_eq!(line(name), Ok(10), "{name}");
    }
    assert!(line("BadgePreview").unwrap_err().contains("means several previews"));
    assert!(line("Preview").unwrap_err().contains("there is no preview"));
}

#[test]
fn an_edit_reaches_the_previews_that_lead_to_it() {
    let (folder, code) = project();
    let design = "design/src/main/kotlin/my-badge.kt";
    for (file, old, expected) in [
        (design, DESIGN.replace("\"new\"", "\"old\""), "Badge draws: My_badgeKt Carts Samples$Companion"),
        (design, DESIGN.replace("Color(1)", "Color(2)"), "Green: Samples$Companion"),
        (design, DESIGN.replace("\"one\"", "\"two\""), "helper:"),
        (design, DESIGN.replace("InAComment", "Other"), ""),
        ("app/src/main/kotlin/Cart.kt", CART.replace("{ Cart() }\n@and", "{ }\n@and"), "Route draws needs:"),
        ("app/src/main/kotlin/Cart.kt", CART.replace("design.Tint", "old.Tint"), "Samples draws: Samples$Companion"),
        ("app/src/main/res/values/strings.xml", STRINGS.replace("Pay", "Buy"), "Cart draws: Carts"),
        ("app/src/main/res/values/strings.xml", STRINGS.replace("Back", "Up"), ""),
    ] {
        let affected = code.affected(&[(fs::resolve(&folder.path().join(file)), old)]);
        let mut said = affected.iter().map(|it| {
            let marks =
                [(it.draws, " draws"), (it.needs_the_app, " needs")].map(|(is, mark)| if is { mark } else { "" });
            let classes = it.previews.iter().map(|it| it.class.rsplit('.').next().unwrap());
            format!("{}{}: {}", it.name, marks.concat(), classes.collect_vec().join(" ")).trim().to_owned()
        });
        let sorted = |text: &str| text.split(' ').sorted().join(" ");
        assert_eq!(sorted(&said.join(" ")), sorted(expected), "{file}");
    }
}

#[test]
fn any_text_can_be_outlined() {
    for text in
        ["@", "@a.", "fun", "class {", "val `", "object", "class A { class B {", ")}]", "@file:JvmName(", "fun (я"]
    {
        super::outline::Outline::of(text);
    }
    let nested = super::outline::Outline::of(&("class A {".repeat(500) + &"}".repeat(500)));
    assert_eq!(nested.declarations.len(), 9);
}

#[test]
fn a_device_is_read_in_each_spelling() {
    for (device, expected) in [
        ("", "360x800dp, 480 dpi"),
        ("id:pixel_5", "393x851dp, 440 dpi"),
        ("name:Nexus 9", "1024x768dp, 320 dpi"),
        ("spec:parent=pixel_5,orientation=landscape", "851x393dp, 440 dpi"),
        ("spec:width=1080px,height=1920px,dpi=320", "540x960dp, 320 dpi"),
        ("spec:id=reference_tablet,shape=Normal,width=1280,height=800,unit=dp,dpi=240", "1280x800dp, 240 dpi"),
        ("spec:width = 673.5dp, height = 841dp", "674x841dp, 480 dpi"),
    ] {
        let (configuration, notes) = Settings { device: device.into(), ..Settings::default() }.configuration();
        assert_eq!((configuration.label().as_str(), notes.len()), (expected, 0), "{device}");
    }
    assert_eq!(Settings { device: "id:toaster".into(), ..Settings::default() }.configuration().1.len(), 1);
}

#[test]
fn only_an_injection_or_a_screens_class_needs_the_app() {
    for (text, expected) in [
        ("@Composable fun Cart(viewModel: State) { viewModel.total }", (true, false)),
        ("@Composable fun Cart(model: Model = viewModel<Model>()) {}", (true, true)),
        ("class Cart : Screen { @Composable override fun Content() {} }", (true, true)),
        ("class Cart : Fragment() { fun view() = ComposeView().apply { setContent { } } }", (true, true)),
        ("class Cart { fun total() = 1 }", (false, false)),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let (root, file) = (fs::resolve(folder.path()), "src/main/Cart.kt");
        fs::write_atomic(&root.join(file), text).unwrap();
        let affected = Code::read(&root).unwrap().affected(&[(root.join(file), String::new())]);
        assert_eq!((affected[0].draws, affected[0].needs_the_app), expected, "{text}");
    }
}
