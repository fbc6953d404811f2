//! Which searches ast-index answers better than grep.

use std::collections::BTreeSet;
use std::time::{Duration, UNIX_EPOCH};

use gatewalk_shell::Search;
use gatewalk_sys::project::Project;
use gatewalk_sys::{fs, glob};
use serde::Deserialize;

use super::tool::Tool;

/// The agent waits for the query, so an index that is slower than this counts as missing.
const QUERY_TIMEOUT: Duration = Duration::from_secs(2);
/// Folders whose files are resources, logs, build logic or build output.
const NOT_SOURCES: [&str; 10] =
    ["res", "resources", "composeResources", "assets", "logs", "build", "buildSrc", "build-logic", "gradle", "docs"];

/// The `ast-index` command that replaces `search`, if that looks for a bare Kotlin or Java symbol across sources,
/// and the index knows the symbol and holds those sources as they are now.
pub fn index_command(project: &Project, search: &Search) -> Option<String> {
    judge(project, search, Tool::ast_index)
}

fn judge(project: &Project, search: &Search, find_tool: impl FnOnce() -> Option<Tool>) -> Option<String> {
    let symbol = &search.pattern;
    if !search.is_plain || !is_symbol(symbol) || !search.filters.iter().all(|filter| picks_sources(filter)) {
        return None;
    }
    let folders: Vec<_> = search.roots.iter().map(|root| source_folder(project, root)).collect::<Option<_>>()?;
    let is_searched = |path: &str| folders.iter().any(|folder| folder.is_empty() || glob::matches(folder, path));
    let mut indexed = indexed_sources(&find_tool()?, project, symbol)?;
    indexed.retain(|source| is_searched(&source.path));
    (!indexed.is_empty() && indexed == sources(project, is_searched)?).then(|| format!("ast-index refs {symbol}"))
}

/// Whether `pattern` looks like `CartRepository`, `loadCart` or `MAX_ITEMS`. Words such as `cart`, `cart_title` and
/// `TODO` may be anything.
fn is_symbol(pattern: &str) -> bool {
    let has = |kind: fn(&u8) -> bool| pattern.as_bytes().iter().any(kind);
    pattern.starts_with(|first: char| first.is_ascii_alphabetic())
        && pattern.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && has(u8::is_ascii_uppercase)
        && has(u8::is_ascii_lowercase) != pattern.contains('_')
}

/// Whether a filter takes Kotlin or Java files at large, and not other kinds or files of one name.
fn picks_sources(filter: &str) -> bool {
    let Some(kinds) = filter.trim_start_matches("**/").strip_prefix("*.") else { return false };
    kinds.trim_matches(['{', '}']).split(',').all(|kind| matches!(kind, "kt" | "java"))
}

fn source_folder(project: &Project, root: &std::path::Path) -> Option<String> {
    let folder = project.relative(&fs::resolve(root)).filter(|_| root.is_dir())?;
    folder.split('/').all(|part| !part.starts_with('.') && !NOT_SOURCES.contains(&part)).then_some(folder)
}

/// A source file with the time and size by which ast-index tells its versions apart.
#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct SourceFile {
    path: String,
    mtime: u64,
    size: u64,
}

/// The Kotlin and Java files in the index; none if it has never met `symbol`.
fn indexed_sources(tool: &Tool, project: &Project, symbol: &str) -> Option<BTreeSet<SourceFile>> {
    #[derive(Deserialize)]
    struct Answer {
        rows: BTreeSet<SourceFile>,
    }
    // `is_symbol` has left nothing to escape. Without a LIMIT of ours the tool adds one of 100.
    let sql = format!(
        "SELECT path, mtime, size FROM files WHERE (path LIKE '%.kt' OR path LIKE '%.java') AND EXISTS \
        (SELECT 1 FROM symbols WHERE name = '{symbol}' UNION ALL SELECT 1 FROM refs WHERE name = '{symbol}') LIMIT -1"
    );
    let said = tool.run(tool.command(["query", &sql], &project.root), QUERY_TIMEOUT).ok()?;
    let json = &said.text[said.text.find('{').filter(|_| said.succeeded)?..];
    Some(Answer::deserialize(&mut serde_json::Deserializer::from_str(json)).ok()?.rows)
}

/// The Kotlin and Java files on disk. ast-index skips hidden folders, such as the one with the rules' examples.
fn sources(project: &Project, is_searched: impl Fn(&str) -> bool) -> Option<BTreeSet<SourceFile>> {
    let wanted = super::project_files(project, &["*.kt", "*.java"]).ok()?.into_iter().filter(|path| is_searched(path));
    let describe = |path: String| {
        let metadata = project.path(&path).metadata().ok()?;
        let mtime = metadata.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_secs();
        Some(SourceFile { path, mtime, size: metadata.len() })
    };
    Some(wanted.filter_map(describe).collect())
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use gatewalk_shell::{self as shell, Effect, Place};
    use gatewalk_sys::git::Git;

    use super::*;

    const SOURCE: &str = "app/src/CartStore.kt";

    fn project(temp: &tempfile::TempDir) -> Project {
        for path in [SOURCE, "app/src/res/a.xml", ".gatewalk/config.toml", ".gatewalk/rules/Example.kt"] {
            fs::write_atomic(&temp.path().join(path), "class CartStore").unwrap();
        }
        Git::at(temp.path()).args(["init", "-q"]).bytes().unwrap();
        Project::around(temp.path()).unwrap()
    }

    fn answer(project: &Project, line: &str, find_tool: impl FnOnce() -> Option<Tool>) -> Option<String> {
        let effects = shell::effects(line, &Place { cwd: &project.root, home: None });
        let [Effect::Search(search)] = effects.as_slice() else { panic!("{line} is no search") };
        judge(project, search, find_tool)
    }

    #[test]
    fn other_searches_pass_on_their_words_alone() {
        let temp = tempfile::tempdir().unwrap();
        let project = project(&temp);
        for line in [
            "rg 'class CartStore'",
            "rg 'Cart.*Store'",
            "rg cart",
            "rg cart_title",
            "rg TODO",
            "rg -i CartStore",
            "rg CartStore app/src/CartStore.kt",
            "rg CartStore app/src/res",
            "rg CartStore ..",
            "rg CartStore -g '*.{kt,xml}'",
            "rg CartStore -g '*.gradle.kts'",
            "grep -r CartStore --include=*.log .",
        ] {
            assert_eq!(answer(&project, line, || panic!("{line} looked for the tool")), None);
        }
    }

    #[test]
    fn only_a_current_index_replaces_a_search() {
        let temp = tempfile::tempdir().unwrap();
        let project = project(&temp);
        let (path, rows) = (project.path("ast-index"), project.path("rows.json"));
        fs::write_atomic(&path, "#!/bin/sh\n[ \"$1\" = query ] && cat rows.json").unwrap();
        std::fs::set_permissions(&path, PermissionsExt::from_mode(0o755)).unwrap();
        let ask = |line| answer(&project, line, || Some(Tool { name: "ast-index", path: path.clone() }));
        assert_eq!(answer(&project, "rg CartStore", || None), None);
        for unusable in ["Index not found. Run 'ast-index rebuild' first.", r#"{"count": 0, "rows": []}"#] {
            fs::write_atomic(&rows, unusable).unwrap();
            assert_eq!(ask("rg CartStore"), None);
        }
        let SourceFile { mtime, size, .. } = sources(&project, |_| true).unwrap().pop_first().unwrap();
        let current = serde_json::json!({"count": 1, "rows": [{"path": SOURCE, "mtime": mtime, "size": size}]});
        fs::write_atomic(&rows, current.to_string()).unwrap();
        for line in ["rg CartStore", "grep -rn CartStore app --include=*.kt | head", "git grep CartStore"] {
            assert_eq!(ask(line).as_deref(), Some("ast-index refs CartStore"), "{line}");
        }
        fs::write_atomic(&project.path("lib/New.java"), "").unwrap();
        assert_eq!((ask("rg CartStore"), ask("rg CartStore app").is_some()), (None, true));
        fs::write_atomic(&project.path(SOURCE), "class CartStore(val size: Int)").unwrap();
        assert_eq!(ask("rg CartStore app"), None);
    }
}
