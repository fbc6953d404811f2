//! What the files of layouts say and the compiler drops: their lines, `tools:` attributes and data binding.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_jvm::build::resources::is_layout;
use gatewalk_sys::{fs, xml};

use super::fixture::{Fields, FixtureRow};
use super::layout_file::{LayoutFile, layout_name};
use super::resources::{parse, skipped};
use super::{ANDROID, fingerprint};
use crate::tree::View;

const TOOLS: &str = "http://schemas.android.com/tools";
const ROWS: usize = 10;
const MAX_ROWS: usize = 50;

/// The layouts of a module, each by its origin as the probe names it, like `layout-land/cart.xml`.
#[derive(Default)]
pub struct Layouts(BTreeMap<String, PathBuf>);

impl Layouts {
    /// Where several files have one origin, the layout's own module wins, and in it its own source set.
    pub fn of(layout_file: &LayoutFile, root: &Path) -> Self {
        let module = layout_file.gradle.as_ref().map_or(layout_file.source_set(), |module| &module.dir);
        let mut files: Vec<_> = fingerprint::files(root).filter(|file| is_layout(file)).collect();
        files.sort_by_key(|it| {
            (it.starts_with(&layout_file.res), it.starts_with(module), it.iter().any(|part| part == "main"))
        });
        Self(
            files.into_iter().filter_map(|file| Some((fs::relative(file.ancestors().nth(2)?, &file)?, file))).collect(),
        )
    }

    /// `layout/cart.xml:12` as a path from `dir`. The compiler may have added a version to the folder.
    pub fn place(&self, origin: &str, dir: &Path) -> Option<String> {
        let (file, line) = origin.rsplit_once(':')?;
        let plain = || {
            let (folder, name) = file.split_once('/')?;
            self.0.get(&format!("{}/{name}", folder.rsplit_once("-v")?.0))
        };
        let file = self.0.get(file).or_else(plain)?;
        // The Android plugin's compiler gives the line on which a tag ends.
        let text = fs::read_text(file).ok()??;
        let opens = |line: &str| line.split('<').skip(1).any(|tag| tag.starts_with(char::is_alphabetic));
        let line = (1..).zip(text.lines()).take(line.parse().ok()?).filter(|(_, text)| opens(text)).last()?.0;
        Some(format!("{}:{line}", file.strip_prefix(dir).unwrap_or(file).display()))
    }

    /// The ids, or else the classes, of those of `views` that have no text because it is bound to data.
    pub fn blank_bindings(&self, views: &[View]) -> Vec<String> {
        let (mut waiting, mut blank) = (Vec::from_iter(views), BTreeSet::new());
        let mut bound: BTreeMap<&str, Vec<[usize; 2]>> = BTreeMap::new();
        while let Some(view) = waiting.pop() {
            waiting.extend(&view.children);
            let Some((origin, line)) = view.source.as_deref().and_then(|source| source.rsplit_once(':')) else {
                continue;
            };
            let tags = bound.entry(origin).or_insert_with(|| self.bound_texts(origin).unwrap_or_default());
            if !view.has_text() && line.parse().is_ok_and(|line| tags.iter().any(|it| (it[0]..=it[1]).contains(&line)))
            {
                blank.insert(view.id.clone().unwrap_or_else(|| view.short_class().into()));
            }
        }
        blank.into_iter().collect()
    }

    /// The lines of the tags whose text is a binding expression.
    fn bound_texts(&self, origin: &str) -> Option<Vec<[usize; 2]>> {
        let file = self.0.get(origin)?;
        let text = fs::read_text(file).ok()?.filter(|text| text.contains("<layout"))?;
        let is_bound = |it: &roxmltree::Node| {
            it.attribute((ANDROID, "text")).is_some_and(|text| text.starts_with("@{") || text.starts_with("@={"))
        };
        Some(parse(file, &text).ok()?.descendants().filter(is_bound).map(|it| tag_lines(&text, it)).collect())
    }

    /// What a `<merge>` root goes into, and whether that is vertical: its `tools:parentTag`, else what includes it.
    pub fn merge_parent(&self, layout_file: &LayoutFile) -> Result<Option<(String, bool)>> {
        let is_vertical = |element: roxmltree::Node| {
            [TOOLS, ANDROID].iter().any(|space| element.attribute((*space, "orientation")) == Some("vertical"))
        };
        let text = fs::read_text(&layout_file.file)?.unwrap_or_default();
        let document = parse(&layout_file.file, &text)?;
        let root = document.root_element();
        if !root.has_tag_name("merge") {
            return Ok(None);
        }
        let named = root.attribute((TOOLS, "parentTag")).map(|parent| (parent.into(), is_vertical(root)));
        let reference = format!("@layout/{}", layout_file.name);
        let includer = |file: &PathBuf| {
            let text = fs::read_text(file).ok()?.filter(|text| text.contains(&reference))?;
            let document = xml::parse(&text).ok()?;
            let parent = document.descendants().find(|it| it.attribute("layout") == Some(&reference))?.parent()?;
            (!parent.has_tag_name("merge")).then(|| (parent.tag_name().name().into(), is_vertical(parent)))
        };
        // A layout in the same folder is for the same configuration.
        let mut files: Vec<_> = self.0.values().collect();
        files.sort_by_key(|file| file.parent() != layout_file.file.parent());
        Ok(named.or_else(|| files.into_iter().find_map(includer)))
    }

    /// The sample data of the layouts in `roots` and of those that they lead to, by `ORIGIN:LINE`.
    pub fn samples(&self, roots: &BTreeSet<String>) -> Result<BTreeMap<String, Fields>> {
        let mut waiting: Vec<_> =
            roots.iter().filter(|root| root.starts_with("@layout/")).map(|it| layout_name(it)).collect();
        let (mut seen, mut samples) = (BTreeSet::new(), BTreeMap::new());
        while let Some(name) = waiting.pop() {
            let ending = format!("/{name}.xml");
            for (origin, file) in self.0.iter().filter(|(origin, _)| origin.ends_with(&ending) && seen.insert(*origin))
            {
                let text = fs::read_text(file)?.unwrap_or_default();
                for element in parse(file, &text)?.descendants().filter(roxmltree::Node::is_element) {
                    let values = element.attributes().map(|attribute| attribute.value());
                    waiting.extend(values.filter(|value| value.starts_with("@layout/")).map(layout_name));
                    let Some(fields) = sample(element) else { continue };
                    for line in tag_lines(&text, element) {
                        samples.insert(format!("{origin}:{line}"), fields.clone());
                    }
                }
            }
        }
        Ok(samples)
    }
}

/// The lines on which the element's tag starts and ends. Which a view is given depends on the compiler.
fn tag_lines(text: &str, element: roxmltree::Node) -> [usize; 2] {
    let start = skipped(text).len();
    let past_attributes = start + element.attributes().map(|it| it.range().end).max().unwrap_or(element.range().start);
    let end = past_attributes + text[past_attributes..].find('>').unwrap_or_default();
    [start + element.range().start, end].map(|at| text[..at].matches('\n').count() + 1)
}

/// The fields that an element's `tools:` attributes give. Studio's own sample data, like `@tools:sample/lorem`, is not
/// available.
fn sample(element: roxmltree::Node) -> Option<Fields> {
    let is_ours = |value: &&str| !value.contains("sample/") && !value.starts_with('?') && *value != "@null";
    let tool = |name| element.attribute((TOOLS, name)).filter(is_ours).map(String::from);
    let (string, text) =
        tool("text").map_or((None, None), |it| if it.starts_with('@') { (Some(it), None) } else { (None, Some(it)) });
    let item = tool("listitem");
    let count = tool("itemCount").and_then(|count| count.parse().ok()).unwrap_or(ROWS).min(MAX_ROWS);
    let is_fragment = element.has_tag_name("fragment") || element.tag_name().name().ends_with("FragmentContainerView");
    let mut fields = Fields {
        string,
        text: text.map(|text| text.replace("\\n", "\n").replace("\\'", "'")),
        visibility: tool("visibility").and_then(|value| value.parse().ok()),
        checked: tool("checked").and_then(|value| value.parse().ok()),
        image: tool("src").or(tool("srcCompat")),
        background: tool("background"),
        rows: item.as_ref().map(|_| vec![FixtureRow::default(); count]),
        layout: item.or(tool("layout").filter(|_| is_fragment)),
        ..Fields::default()
    };
    fields.settle("", Path::new(""), &mut 0).ok()?;
    Some(fields).filter(|fields| *fields != Fields::default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_blank_for_want_of_binding_only_if_it_is_bound_and_was_not_given() {
        let folder = tempfile::tempdir().unwrap();
        let (file, origin) = (folder.path().join("row.xml"), "layout/row.xml");
        let tags = "<TextView\n a:text='@{item.name}'/>\n<TextView a:text='@={item.note}'/>\n<TextView/>";
        fs::write_atomic(&file, format!("<layout xmlns:a='{ANDROID}'>\n{tags}</layout>")).unwrap();
        let view = |(id, line, text): (&str, usize, Option<&str>)| View {
            id: Some(id.into()),
            source: Some(format!("{origin}:{line}")),
            text: text.map(String::from),
            ..View::default()
        };
        let views = [("name", 3, None), ("note", 4, Some("given")), ("plain", 5, None)].map(view);
        assert_eq!(Layouts([(origin.into(), file)].into()).blank_bindings(&views), ["name"]);
    }
}
