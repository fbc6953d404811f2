//! Proposes layers, globs and examples from the names in a team's own repository.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::git::{Checkout, Git};

use super::files;
use super::layer::{self, Layer, MAX_EXAMPLES, extension, file_name, folder_key, folders, stem, words};
use crate::config::Platform;

const SOURCE_KINDS: &str = "kt java swift m dart ts tsx js jsx vue svelte py go rs rb cs php scala ex c cc cpp";
const NOT_THEIRS: &str = "build-logic buildSrc generated node_modules Pods third_party vendor";
/// Larger files crowd a brief.
const MAX_EXAMPLE_BYTES: u64 = 12_000;
const MIN_FILES: usize = 2;

/// A common layer: its name, the endings of its files' names, and the names of its folders.
const ROLES: [(&str, &str, &str); 13] = [
    (
        "presentation",
        "ViewModel Screen UiState ViewState ViewController Fragment Presenter View",
        "presentation ui view screen",
    ),
    ("components", "Component", "component"),
    ("navigation", "Navigation NavKey NavHost NavGraph Coordinator", "navigation"),
    ("handlers", "Controller Handler", "controller handler route"),
    ("domain", "UseCase Interactor", "usecase interactor"),
    ("services", "Service", "service"),
    ("repository", "Repository RepositoryImpl", "repository"),
    ("data", "DataSource Dao Entity Database Dto Api", "datasource dao database datastore"),
    ("network", "Client Interceptor", "network remote"),
    ("models", "", "model"),
    ("workers", "Worker Job", "worker job"),
    ("di", "Module", "di"),
    ("tests", "Test Tests Spec", ""),
];

pub struct Survey {
    pub stack: Platform,
    pub layers: Vec<Proposal>,
}

pub struct Proposal {
    /// The proposed layer, whose examples are paths in the repository.
    pub layer: Layer,
    pub files: usize,
}

pub fn of(repo: &Path) -> Result<Survey> {
    if !repo.is_dir() || Checkout::around(repo).is_none() {
        let problem = Problem::new(format!("{} is not a git repository on this machine", repo.display()));
        return Err(problem.hint("clone the repository, and give --from its folder").into());
    }
    let mut all = Git::at(repo).args(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]).fields()?;
    all.sort();
    all.dedup();
    let stack = match () {
        _ if all.iter().any(|path| file_name(path) == "AndroidManifest.xml") => Platform::Android,
        _ if all.iter().any(|path| path.contains(".xcodeproj/")) => Platform::Ios,
        _ => Platform::Generic,
    };
    let is_source = |path: &&str| {
        SOURCE_KINDS.split(' ').any(|kind| kind == extension(path))
            && !folders(path).any(|folder| NOT_THEIRS.split(' ').any(|other| other == folder))
            && !files::is_hidden(path)
            && files::inside(path).is_some()
    };
    let sources: Vec<&str> = all.iter().map(String::as_str).filter(is_source).collect();

    let layers: Vec<Layer> = ROLES.iter().filter_map(|role| propose(role, &sources)).collect();
    let mut members: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for path in sources {
        if let Some(owner) = layer::owner(&layers, path) {
            members.entry(&owner.name).or_default().push(path);
        }
    }
    let proposal = |layer: &Layer| {
        let paths = members.get(layer.name.as_str()).filter(|paths| paths.len() >= MIN_FILES)?;
        Some(Proposal { layer: Layer { examples: typical(repo, paths), ..layer.clone() }, files: paths.len() })
    };
    Ok(Survey { stack, layers: layers.iter().filter_map(proposal).collect() })
}

/// The role's globs as this repository spells them, if any file has one of its names.
fn propose(&(name, endings, folder_names): &(&str, &str, &str), sources: &[&str]) -> Option<Layer> {
    let for_tests = name == "tests";
    let spellings: Vec<String> = endings.split_whitespace().flat_map(spellings).collect();
    let (mut by_ending, mut by_folder, mut kinds) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    let mut prefixed = false;
    for path in sources.iter().filter(|path| layer::is_test(path) == for_tests) {
        let ending = spellings.iter().find(|ending| stem(path).ends_with(ending.as_str()));
        let folder = folders(path).find(|folder| match for_tests {
            true => layer::is_test_folder(folder),
            false => folder_names.split(' ').any(|name| !name.is_empty() && name == folder_key(folder)),
        });
        prefixed |= for_tests && folder.is_none() && stem(path).starts_with("test_");
        by_ending.extend(ending.map(String::as_str));
        by_folder.extend(folder.filter(|folder| !folder.contains(['{', '}', '[', ']', ','])));
        if for_tests || ending.is_some() || folder.is_some() {
            kinds.insert(extension(path));
        }
    }
    let kinds = any_of(kinds)?;
    let paths = [
        any_of(by_ending).map(|endings| format!("**/*{endings}.{kinds}")),
        any_of(by_folder).map(|folders| format!("**/{folders}/**/*.{kinds}")),
        prefixed.then(|| format!("**/test_*.{kinds}")),
    ];
    Some(Layer { name: name.into(), paths: paths.into_iter().flatten().collect(), ..Layer::default() })
        .filter(|layer| !layer.paths.is_empty())
}

/// The spellings of a name's ending: `UseCase`, `_use_case`, `-use-case` and `.use-case`.
fn spellings(ending: &str) -> [String; 4] {
    let words = words(ending);
    [ending.into(), format!("_{}", words.join("_")), format!("-{}", words.join("-")), format!(".{}", words.join("-"))]
}

fn any_of(choices: BTreeSet<&str>) -> Option<String> {
    match Vec::from_iter(choices).as_slice() {
        [] => None,
        [only] => Some(only.to_string()),
        several => Some(format!("{{{}}}", several.join(","))),
    }
}

/// Picks examples: a file of middling size for each of the commonest name endings, then a large one if there is room.
fn typical(repo: &Path, paths: &[&str]) -> Vec<String> {
    let mut groups: BTreeMap<String, Vec<(u64, &str)>> = BTreeMap::new();
    for path in paths {
        let size = repo.join(path).symlink_metadata().ok().filter(|file| file.is_file()).map(|file| file.len());
        if let Some(size) = size.filter(|size| (1..=MAX_EXAMPLE_BYTES).contains(size)) {
            groups.entry(words(stem(path)).pop().unwrap_or_default()).or_default().push((size, path));
        }
    }
    // If some files have the ending of a known layer, files with a rare and unknown ending are not typical.
    let known: BTreeSet<_> =
        ROLES.iter().flat_map(|(_, endings, _)| endings.split(' ')).filter_map(|ending| words(ending).pop()).collect();
    if groups.keys().any(|ending| known.contains(ending)) {
        groups.retain(|ending, group| known.contains(ending) || group.len() > MAX_EXAMPLES);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.iter_mut().for_each(|group| group.sort_unstable());
    groups.sort_by_key(|group| Reverse((group.len(), group[0].0)));
    let middling = groups.iter().map(|group| group[group.len() / 2].1);
    // In a layer of interfaces and their implementations, the file of middling size is often an interface.
    let large = groups.iter().filter(|group| group.len() > 4).map(|group| group[group.len() * 4 / 5].1);
    let mut names = BTreeSet::new();
    let chosen = middling.chain(large).filter(|path| names.insert(file_name(path).to_lowercase()));
    chosen.take(MAX_EXAMPLES).map(String::from).collect()
}
