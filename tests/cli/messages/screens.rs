//! What is said of previews and layouts that have to be seen.

use super::project::project;
use super::transcript::Transcript;
use crate::install::program;
use crate::work::world::task;

const CART: &str = "app/src/main/kotlin/Cart.kt";
const CODE: &str = "@Composable fun Cart() { Text(\"one\") }
@Composable fun Route(model: Model = hiltViewModel()) { Cart() }
@Composable fun Total() { Text(\"two\") }
@Preview @Composable fun CartPreview() { Cart() }
";

#[test]
fn screens() {
    let (world, said) = (project("android"), Transcript::default());
    for (file, text) in [("settings.gradle", ""), ("app/build.gradle", ""), (CART, CODE)] {
        world.put(file, text);
    }
    world.sandbox.commit_all("Draw the cart");
    said.command("The previews are listed", &world, "ui previews");
    said.command("A preview's name is mistyped", &world, "ui render CartPrevew");
    said.command("A saved screen is to be compared with the tree before", &world, "ui diff README.md");

    let fix = |from: &str, to: &str| {
        world.open_lane();
        world.generate(CART, &world.read(CART).replace(from, to));
    };
    fix("one", "three");
    said.command("The previews that a fix reaches are listed", &world, "ui previews --changed");
    said.next("A quick fix changes a composable, and nothing can be drawn here", &world);
    world.stop();
    world.plan(&task(1, CART));
    said.next("A plan changes a composable, and nothing can be drawn here", &world);
    world.gatewalk(&["drop", "cart"]).exits(0);

    ["javac", "gradle"].iter().for_each(|tool| program(&world.sandbox, tool, "exit 1"));
    fix("two", "four");
    said.next("A quick fix changes a composable that has no preview", &world);
    fix("hiltViewModel", "viewModel");
    said.next("A quick fix changes a composable that needs a view model", &world);
    fix("@Composable fun Total", "// The sum.\n@Composable fun Total");
    said.next("A quick fix changes only a comment", &world);
    fix("three", "five");
    said.next("A quick fix changes a composable that has a preview", &world);
    said.assert_snapshot("screens", &world);
}
