//! Android's resource files: which are layouts, and what each defines.

use std::path::Path;

use gatewalk_sys::{fs, xml};

pub const ANDROID_NAMESPACE: &str = "http://schemas.android.com/apk/res/android";
/// These may be a layout's root though they name no class.
const SPECIAL_ROOTS: [&str; 4] = ["merge", "layout", "view", "fragment"];

/// Whether `path` names an XML file in a folder like `layout` or `layout-land`. The file need not exist.
pub fn is_layout_path(path: &Path) -> bool {
    let folder = path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    (folder == "layout" || folder.starts_with("layout-")) && path.extension().is_some_and(|ending| ending == "xml")
}

/// Whether `path` is a layout on disk. A build can make any folder a resource folder, so outside `res` its text decides.
pub fn is_layout(path: &Path) -> bool {
    let is_in_res = path.ancestors().nth(2).is_some_and(|folder| folder.ends_with("res"));
    let holds_views = || fs::read_text(path).ok().flatten().is_some_and(|text| describes_views(&text));
    is_layout_path(path) && path.is_file() && (is_in_res || holds_views())
}

/// Whether XML text is a layout. The namespace marks one even while the XML is broken.
fn describes_views(text: &str) -> bool {
    let is_view = |name: &str| {
        name.rsplit('.').next().is_some_and(|class| class.starts_with(char::is_uppercase))
            || SPECIAL_ROOTS.contains(&name)
    };
    text.contains(ANDROID_NAMESPACE) || xml::parse(text).is_ok_and(|it| is_view(it.root_element().tag_name().name()))
}

/// `type/name`, with dots as underscores, as code has them.
pub fn name(kind: &str, name: &str) -> String {
    format!("{kind}/{}", name.replace('.', "_"))
}

/// A file's folder without its qualifiers, such as `values` or `drawable`.
pub fn folder_kind(path: &Path) -> Option<&str> {
    path.parent()?.file_name()?.to_str()?.split('-').next()
}

/// The names that one element of a values file defines.
pub fn definitions(element: roxmltree::Node) -> Vec<String> {
    let kind = match element.tag_name().name() {
        "item" => element.attribute("type").unwrap_or_default(),
        "string-array" | "integer-array" => "array",
        "declare-styleable" => "styleable",
        kind => kind,
    };
    let attributes = xml::children(element, "attr").filter_map(|it| Some(name("attr", it.attribute("name")?)));
    attributes.chain([name(kind, element.attribute("name").unwrap_or_default())]).collect()
}
