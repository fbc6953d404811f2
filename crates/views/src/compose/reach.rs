//! From an edit to the previews that can show it, by the names that declarations mention.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::outline::{Declaration, Kind, Outline};
use super::{Code, Id, Preview};

/// What a preview cannot give to a composable that asks for it.
const INJECTORS: [&str; 7] =
    ["hiltViewModel", "viewModel", "koinViewModel", "getViewModel", "koinInject", "NavHost", "NavDisplay"];

/// A declaration that an edit has changed, or that uses a resource which it has changed.
#[derive(Debug)]
pub struct Affected {
    pub name: String,
    pub file: PathBuf,
    /// Whether it is a composable that puts something on the screen.
    pub draws: bool,
    /// Whether a render can tell that it ran, which it cannot of an inline function.
    pub is_traced: bool,
    /// Whether it needs what only the running app has, such as a view model, so that no preview can be written for it.
    pub needs_the_app: bool,
    /// The previews that lead to it, the nearest first.
    pub previews: Vec<Preview>,
}

impl Code {
    /// What has changed in `edits`, each of which is a file with the text that it had.
    pub fn affected(&self, edits: &[(PathBuf, String)]) -> Vec<Affected> {
        let previews: HashMap<Id, &Preview> = self.previews.iter().map(|(id, preview)| (*id, preview)).collect();
        // A member is used through its class, unless it is a preview.
        let units = self.declarations().filter(|(id, it)| it.owners.is_empty() || previews.contains_key(id));
        let mut mentioners: HashMap<&str, Vec<Id>> = HashMap::new();
        for (id, declaration) in units {
            let aliased = self.files[id.0].outline.imports.iter().filter_map(|import| import.split_once(" as "));
            let aliased = aliased.filter(|(_, alias)| declaration.mentions.contains(alias.trim()));
            let own = declaration.mentions.iter().chain(&declaration.owners).map(String::as_str);
            for name in own.chain(aliased.filter_map(|(name, _)| name.rsplit('.').next())) {
                mentioners.entry(name).or_default().push(id);
            }
        }
        let numbers: HashMap<&Path, usize> = self.files.iter().map(|file| file.path.as_path()).zip(0..).collect();
        let changed = edits.iter().flat_map(|(file, old)| match numbers.get(file.as_path()) {
            Some(file) => self.changed_in(*file, old),
            None => {
                let names = changed_resources(file, old);
                let users = names.iter().filter_map(|name| mentioners.get(name.as_str())).flatten();
                users.filter(|id| self.declaration(**id).mentions.contains("R")).copied().collect()
            }
        });
        let mut users = HashMap::new();
        let describe = |id: Id| {
            let it = self.declaration(id);
            let code = &self.files[id.0].text[it.span.clone()];
            let is_called = |name: &str| {
                code.match_indices(name).any(|(at, _)| {
                    !code[..at].ends_with(char::is_alphanumeric) && code[at + name.len()..].starts_with(['(', '<', '{'])
                })
            };
            // A screen's class or a fragment holds its composables, and only the app can make one.
            let holds_a_screen = it.kind == Kind::Class
                && (it.mentions.contains("setContent")
                    || self.files[id.0]
                        .outline
                        .declarations
                        .iter()
                        .any(|member| member.owners.first() == Some(&it.name) && draws(member)));
            let leading = self.leading_to(id, &mentioners, &mut users);
            let previews = leading.iter().filter_map(|user| previews.get(user)).map(|&it| it.clone()).collect_vec();
            Affected {
                name: it.name.clone(),
                file: self.files[id.0].path.clone(),
                draws: draws(it) || holds_a_screen,
                is_traced: draws(it) && !code.split("fun ").next().is_some_and(|head| head.contains("inline")),
                needs_the_app: INJECTORS.into_iter().any(is_called) || (holds_a_screen && previews.is_empty()),
                previews,
            }
        };
        changed.unique().map(describe).collect()
    }

    /// The declarations at the top of a file that `old` has otherwise, or not at all.
    fn changed_in(&self, file: usize, old: &str) -> Vec<Id> {
        let (new, before) = (&self.files[file], Outline::of(old));
        let words = |text: &str, it: &Declaration| {
            let lines = text[it.span.clone()].lines().map(str::trim);
            lines.filter(|line| !line.is_empty() && !line.starts_with("//")).join("\n")
        };
        let known: HashSet<_> = before.declarations.iter().map(|it| words(old, it)).collect();
        // A name that is imported from elsewhere is another thing.
        let imported = new.outline.imports.iter().filter(|import| !before.imports.contains(import));
        let imported = imported.filter_map(|import| import.rsplit(['.', ' ']).next()).collect_vec();
        let differs = |it: &Declaration| {
            !known.contains(&words(&new.text, it)) || imported.iter().any(|name| it.mentions.contains(*name))
        };
        let declarations = new.outline.declarations.iter().enumerate();
        declarations.filter(|(_, it)| it.owners.is_empty() && differs(it)).map(|(at, _)| (file, at)).collect()
    }

    /// `start` and all that leads to it, the nearest first. `users` keeps the direct users of each declaration.
    fn leading_to(&self, start: Id, mentioners: &HashMap<&str, Vec<Id>>, users: &mut HashMap<Id, Vec<Id>>) -> Vec<Id> {
        let (mut found, mut seen, mut waiting) = (Vec::new(), HashSet::from([start]), VecDeque::from([start]));
        while let Some(used) = waiting.pop_front() {
            found.push(used);
            let users = users.entry(used).or_insert_with(|| {
                let mentioners = mentioners.get(self.declaration(used).name.as_str()).into_iter().flatten();
                mentioners.filter(|user| self.can_see(user.0, used)).copied().collect()
            });
            waiting.extend(users.iter().filter(|user| seen.insert(**user)));
        }
        found
    }

    fn can_see(&self, file: usize, used: Id) -> bool {
        let (package, declaration) = (&self.files[used.0].outline.package, self.declaration(used));
        let is_named = || {
            let names = self.files[file].outline.qualifiers.get(package);
            names.is_some_and(|names| names.contains(&declaration.name) || names.contains("*"))
        };
        file == used.0 || (!declaration.is_private && (self.files[file].outline.package == *package || is_named()))
    }
}

/// By Compose's convention, a composable that only returns a value is named in lower case.
fn draws(it: &Declaration) -> bool {
    it.kind == Kind::Function
        && it.annotations.iter().any(|name| name == "Composable")
        && it.name.starts_with(char::is_uppercase)
}

/// The names of the resources that an edit of `file` has changed, as the class `R` has them.
fn changed_resources(file: &Path, old: &str) -> Vec<String> {
    let folder = file.parent().filter(|folder| folder.parent().is_some_and(|res| res.ends_with("res")));
    let Some(folder) = folder.and_then(Path::file_name) else { return Vec::new() };
    if !folder.to_string_lossy().starts_with("values") {
        return file.file_name().and_then(|name| Some(name.to_str()?.split('.').next()?.into())).into_iter().collect();
    }
    let values = |text: &str| -> HashSet<(String, String)> {
        let Ok(document) = gatewalk_sys::xml::parse(text) else { return HashSet::new() };
        let value = |it: roxmltree::Node| Some((it.attribute("name")?.replace('.', "_"), text[it.range()].into()));
        document.root_element().children().filter_map(value).collect()
    };
    let new = gatewalk_sys::fs::read_text(file).ok().flatten().unwrap_or_default();
    values(&new).symmetric_difference(&values(old)).map(|(name, _)| name.clone()).sorted().collect()
}
