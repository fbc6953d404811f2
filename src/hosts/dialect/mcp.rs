//! What a tool that Gatewalk does not know plainly does, by its name and its input. Most of them are MCP servers'.

use std::path::{Path, PathBuf};

use gatewalk_shell::{self as shell, Draft, Effect, GitKind};
use gatewalk_sys::fs;
use serde_json::Value;

use crate::hosts::event::Call;

const READING: &str = "get list read search find show view status log diff blame fetch browse download details base";
const RUNNING: &str = "terminal shell command bash exec execute run process";
/// A server with one of these in its name runs shell lines on this machine. Others take a debugger's or a database's.
const LOCAL_SHELLS: &str =
    "terminal shell bash commander commands idea jetbrains intellij studio ide serena vscode acp";
const WRITING: &str = "write create edit replace insert append update rename reformat";
const REMOVING: &str = "delete remove";
const OF_A_FILE: &str = "file symbol lines text content regex block refactoring";

/// These count from the project's root. Any other path may be one of a notes app or a cloud drive.
const PROJECT_PATHS: &str = "pathInProject relative_path";
const PATHS: &str = "path file_path filePath file filename destination";
const FOLDERS: &str = "projectPath repo_path directory cwd workdir";

struct Tool<'a> {
    /// The words of the tool's own name, and those of its server's.
    words: Vec<String>,
    server: Vec<String>,
    input: &'a Value,
    dir: PathBuf,
}

/// Whatever else it does, the tool is presumed to have written.
pub fn call(name: &str, input: &Value, dir: &Path) -> Call {
    let (server, own) = name.rsplit_once("__").unwrap_or(("", name));
    let mut tool = Tool { words: words(own), server: words(server), input, dir: dir.into() };
    tool.dir = fs::normalize(&dir.join(tool.text(FOLDERS).unwrap_or_default()));
    if tool.has(READING) && !tool.has(WRITING) {
        return Call::Opaque;
    }
    let Some(mut effects) = tool.command().or_else(|| tool.git()).or_else(|| tool.edits()) else { return Call::Opaque };
    effects.push(Effect::Unknown { words: vec![name.into()], input: None });
    Call::Edit(effects)
}

/// The words of `create_new_file` or `createNewFile`.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for letter in name.chars() {
        spaced.extend((letter.is_uppercase() && spaced.ends_with(char::is_lowercase)).then_some(' '));
        spaced.push(letter);
    }
    spaced.split(|c: char| !c.is_alphanumeric()).map(str::to_lowercase).collect()
}

impl Tool<'_> {
    fn has(&self, any: &str) -> bool {
        any.split(' ').any(|wanted| self.words.iter().any(|word| word == wanted))
    }

    fn is_of(&self, servers: &str) -> bool {
        servers.split(' ').any(|wanted| self.server.iter().any(|word| word == wanted))
    }

    fn text(&self, keys: &str) -> Option<&str> {
        keys.split(' ').find_map(|key| self.input[key].as_str())
    }

    fn command(&self) -> Option<Vec<Effect>> {
        let is_local = self.server.iter().all(String::is_empty) || self.has("terminal") || self.is_of(LOCAL_SHELLS);
        let words = self.input["command"].as_array().map(|words| words.iter().filter_map(Value::as_str));
        let joined = words.and_then(|words| shlex::try_join(words).ok());
        let line =
            self.text("command cmd commandLine").or(joined.as_deref()).filter(|_| self.has(RUNNING) && is_local)?;
        Some(shell::effects(line, &shell::Place { cwd: &self.dir, home: dirs::home_dir().as_deref() }))
    }

    fn git(&self) -> Option<Vec<Effect>> {
        let is_set = |key: &str| self.input[key] == true;
        let is_on_a_forge = self.text("repo project_id repo_slug").is_some();
        let is_request = self.has("pr mr") || (self.has("pull merge") && self.has("request"));
        let action = self.text("action mode").unwrap_or_default();
        let (action, kind) = match () {
            _ if is_request && self.has("comment review note thread discussion reaction") => return None,
            _ if is_request && self.has("create open") => ("opening a pull request", GitKind::PullRequest),
            _ if is_request && self.has("pull") && self.has("merge") => ("merging a pull request", GitKind::Merge),
            _ if is_request => return None,
            _ if is_on_a_forge && self.has("branch") && self.has("create") => ("git branch", GitKind::Branch),
            _ if is_on_a_forge && self.has("file files") && self.has("push create update delete") => {
                ("git push", GitKind::Push)
            }
            _ if !(self.has("git") || self.is_of("git"))
                || is_set("dryRun")
                || ["list", "add", "show"].contains(&action) =>
            {
                return None;
            }
            _ if self.has("commit") && is_set("amend") => ("git commit --amend", GitKind::Amend),
            _ if self.has("commit") => ("git commit", GitKind::Commit),
            _ if self.has("push") && is_set("force") => ("git push --force", GitKind::Discard),
            _ if self.has("push") => ("git push", GitKind::Push),
            _ if self.has("checkout switch") && !is_set("force") => ("git switch", GitKind::Branch),
            _ if self.has("branch") && (self.has("create") || action == "create") => ("git branch", GitKind::Branch),
            _ if self.has("merge") => ("git merge", GitKind::Merge),
            _ if self.has("rebase") => ("git rebase", GitKind::Rebase),
            _ if self.has("pull") => ("git pull", GitKind::Pull),
            _ if self.has("tag") && (self.has("create") || action == "create") => ("git tag", GitKind::Tag),
            _ if self.has("cherry") => ("git cherry-pick", GitKind::CherryPick),
            _ if self.has("stash") && !["drop", "clear"].contains(&action) => ("git stash", GitKind::Stash),
            _ if self.has("clean restore stash checkout") || action == "hard" => ("git reset --hard", GitKind::Discard),
            _ => return None,
        };
        Some(vec![Effect::Git {
            action: action.into(),
            kind,
            dir: (!is_on_a_forge).then(|| self.dir.clone()),
            branches: None,
        }])
    }

    fn edits(&self) -> Option<Vec<Effect>> {
        if let Some(patch) = self.text("patch input").filter(|text| text.trim_start().starts_with("*** Begin Patch")) {
            return Some(shell::patch_effects(patch, &self.dir));
        }
        // A tool that only takes a file's path may be about to upload it.
        let has_text = self.text("content text new_string newString").is_some();
        let is_edit = if self.has("create") { has_text } else { has_text || self.has(OF_A_FILE) };
        let file = self.file(PATHS).filter(|_| is_edit)?;
        let is_whole = self.has("write create") && self.text("mode") != Some("append");
        let draft = self.text("content text").filter(|_| is_whole).map(|text| Draft::Whole(text.into()));
        match self.file("source").filter(|_| self.has("move")) {
            Some(source) => Some(vec![Effect::Remove(source), Effect::Write(file, None)]),
            None if self.has(REMOVING) && self.has("file") => Some(vec![Effect::Remove(file)]),
            None => (self.has(WRITING) || self.has(REMOVING)).then(|| vec![Effect::Write(file, draft)]),
        }
    }

    fn file(&self, keys: &str) -> Option<PathBuf> {
        let is_here = |path: &&str| {
            let (file, folder) = (self.dir.join(path), Path::new(path).parent());
            file.exists() || folder.is_some_and(|folder| folder != "" && self.dir.join(folder).is_dir())
        };
        let is_certain = |path: &&str| Path::new(path).is_absolute() || is_here(path);
        let path = self.text(PROJECT_PATHS).or(self.text(keys).filter(is_certain))?;
        Some(fs::normalize(&self.dir.join(path)))
    }
}

#[cfg(all(test, unix))]
mod tests {
    use serde_json::json;

    use super::*;

    fn described(name: &str, input: Value) -> String {
        let Call::Edit(effects) = call(name, &input, Path::new("/p")) else { return String::new() };
        let describe = |effect: Effect| match effect {
            Effect::Write(path, draft) => Some(format!("write {}{}", path.display(), draft.map_or("", |_| " whole"))),
            Effect::Remove(path) => Some(format!("remove {}", path.display())),
            Effect::Git { kind, .. } => Some(format!("{kind:?}")),
            _ => None,
        };
        effects.into_iter().filter_map(describe).collect::<Vec<_>>().join(", ")
    }

    #[test]
    fn a_tool_is_known_by_its_name_and_its_input() {
        let repo = json!({"owner": "o", "repo": "r", "path": "a.txt"});
        for (name, input, expected) in [
            ("mcp__idea__create_new_file", json!({"pathInProject": "a/B.kt", "text": ""}), "write /p/a/B.kt whole"),
            ("mcp__idea__replace_text_in_file", json!({"pathInProject": "B.kt", "projectPath": "/q"}), "write /q/B.kt"),
            ("mcp__idea__execute_terminal_command", json!({"command": "git commit -m x"}), "Commit"),
            ("mcp__idea__get_file_text_by_path", json!({"pathInProject": "B.kt"}), ""),
            ("mcp__serena__replace_symbol_body", json!({"relative_path": "B.kt"}), "write /p/B.kt"),
            ("mcp__serena__find_symbol", json!({"relative_path": "B.kt"}), ""),
            ("mcp__fs__move_file", json!({"source": "/p/a", "destination": "/p/b"}), "remove /p/a, write /p/b"),
            ("mcp__fs__writeFile", json!({"path": "/p/a", "content": "x", "mode": "append"}), "write /p/a"),
            ("mcp__notes__write_file", json!({"path": "inbox/today.md", "content": "x"}), ""),
            ("mcp__ssh__exec", json!({"command": "git pull"}), ""),
            ("mcp__git__git_commit", json!({"repo_path": "/p", "message": "x"}), "Commit"),
            ("mcp__git__git_create_branch", json!({"repo_path": "/p"}), "Branch"),
            ("mcp__git__git_branch", json!({"repo_path": "/p"}), ""),
            ("mcp__git__git_push", json!({"force": true}), "Discard"),
            ("mcp__git__git_add_or_commit", json!({"action": "add"}), ""),
            ("mcp__git__git_log", json!({}), ""),
            ("mcp__github__create_pull_request", repo.clone(), "PullRequest"),
            ("mcp__gitlab__create_merge_request", json!({"project_id": "1"}), "PullRequest"),
            ("mcp__github__merge_pull_request", repo.clone(), "Merge"),
            ("mcp__github__create_or_update_file", repo.clone(), "Push"),
            ("mcp__github__get_file_contents", repo.clone(), ""),
            ("mcp__github__create_pull_request_review", repo, ""),
            ("mcp__acp__Write", json!({"file_path": "/p/a", "content": "x"}), "write /p/a whole"),
            ("mcp__git__commit", json!({"message": "x"}), "Commit"),
            ("mcp__shell__shell_execute", json!({"command": ["git", "commit", "-m", "a b"]}), "Commit"),
            ("mcp__lldb__lldb_command", json!({"command": "p node->value"}), ""),
            ("mcp__git__git_merge_base", json!({}), ""),
            ("mcp__github__fetch_file", json!({"repo": "r"}), ""),
            ("mcp__drive__create_file", json!({"file_path": "/p/a"}), ""),
            ("mcp__db__commit", json!({}), ""),
        ] {
            assert_eq!(described(name, input), expected, "{name}");
        }
    }
}
