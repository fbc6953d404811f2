//! The engine on generated settings files, and cut short at every write.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gatewalk_sys::fs;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::Serialize;
use serde_json::{Value, json};

use super::apply::Operation;
use super::plan::InstallPlan;
use super::record::RecordStore;
use super::settings::SettingsFile;
use super::wanted::{IfEdited, InGit, Owned, Wanted};
use crate::hosts::Host;
use crate::hosts::files::{Format, Places, Wiring};

const CLAUDE: &str = ".claude/settings.local.json";
const CODEX: &str = ".codex/config.toml";

struct Folder {
    _temp: tempfile::TempDir,
    root: PathBuf,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let temp = tempfile::tempdir().unwrap();
        let folder = Self { root: fs::resolve(temp.path()), _temp: temp };
        files.iter().for_each(|(path, text)| folder.write(path, text));
        folder
    }

    fn write(&self, path: &str, text: &str) {
        fs::write_atomic(&self.root.join(path), text).unwrap();
    }

    fn read(&self, path: &str) -> String {
        fs_err::read_to_string(self.root.join(path)).unwrap()
    }

    /// Every file and folder, with its text.
    fn tree(&self) -> BTreeMap<String, String> {
        let paths = walkdir::WalkDir::new(&self.root).into_iter().map(|entry| entry.unwrap().into_path());
        paths
            .map(|path| (fs::relative(&self.root, &path).unwrap(), std::fs::read_to_string(path).unwrap_or_default()))
            .collect()
    }

    /// The plan for a version of the install, or for none. Versions differ in their files and in their edits.
    fn plan(&self, version: Option<u8>) -> InstallPlan {
        let root = self.root.clone();
        let mut wanted = Wanted { root: root.clone(), ..Wanted::default() };
        if let Some(version) = version {
            let places = Places { root: root.clone(), main_root: root.clone(), main_top: root.clone() };
            let binary = format!("/v{version}/gatewalk");
            let path_script = &Path::new(&binary).with_file_name("path.sh");
            let wiring = Wiring {
                serves_mcp: true,
                places: &places,
                binary: &binary,
                path_script,
                allow: version == 1,
                server: None,
                replaces: None,
            };
            let file = |path: String| Owned::new(path, vec![b'0' + version], IfEdited::Keep);
            wanted.installed = true;
            wanted.files =
                vec![file(".claude/skills/a/SKILL.md".into()), file(format!(".claude/skills/v{version}/SKILL.md"))];
            wanted.settings = Host::ALL.iter().flat_map(|host| host.settings(&wiring).unwrap()).collect();
            let exclude_file = root.join("git/exclude");
            wanted.git = Some(InGit { top: root.clone(), exclude_file, hidden: Vec::new(), may_change_tracked: true });
        }
        InstallPlan::new(&RecordStore::new(root.join("record/install.json"), root), &[wanted]).unwrap()
    }

    fn bring_to(&self, version: Option<u8>) {
        self.plan(version).apply().unwrap();
        assert!(self.plan(version).is_settled().unwrap());
    }
}

#[test]
fn a_run_cut_short_at_any_write_converges_and_loses_nothing() {
    let theirs = [
        (CLAUDE, "{\"enabledPlugins\":{\"superpowers@claude-plugins-official\":true},\r\n\"hooks\":{}}"),
        (CODEX, "features.omit_skill_descriptions = true # mine"),
        ("git/exclude", "mine"),
    ];
    let untouched = Folder::with(&theirs).tree();
    for (from, to) in [(None, Some(1)), (Some(1), Some(2)), (Some(1), None)] {
        let start = || {
            let folder = Folder::with(&theirs);
            folder.bring_to(from);
            folder
        };
        let whole = start();
        let writes = whole.plan(to).operations().count();
        whole.bring_to(to);
        assert!(writes >= 8);
        for (done, next) in (0..writes).flat_map(|done| [(done, to), (done, from), (done, None)]) {
            let folder = start();
            let plan = folder.plan(to);
            plan.operations().take(done).for_each(|operation| plan.perform(&operation).unwrap());
            // The write that was cut short leaves its draft behind.
            if let Some(Operation::File(step)) = plan.operations().nth(done) {
                fs::write_atomic(&step.path.with_file_name(".gatewalk-tmpCut"), "half").unwrap();
            }
            folder.bring_to(next);
            if next == to {
                assert_eq!(folder.tree(), whole.tree(), "{from:?} to {to:?}, cut after {done}");
            }
            folder.bring_to(None);
            assert_eq!(folder.tree(), untouched, "{from:?} to {to:?}, cut after {done}, then {next:?}");
        }
    }
}

#[test]
fn a_file_written_after_the_plan_is_not_overwritten() {
    let folder = Folder::with(&[(CLAUDE, "{}")]);
    let plan = folder.plan(Some(1));
    folder.write(CLAUDE, "{\"model\": \"opus\"}");
    assert!(plan.apply().unwrap_err().to_string().contains("changed while"));
    folder.bring_to(Some(1));
    folder.bring_to(None);
    assert_eq!(folder.read(CLAUDE), "{\"model\": \"opus\"}");
}

/// How an editor saved a file: with a BOM, with CRLF, with a last line end.
fn saved(text: impl Strategy<Value = String>) -> impl Strategy<Value = String> {
    (text, any::<[bool; 3]>()).prop_map(|(text, [bom, crlf, last])| {
        let text = format!("{}{}{}", if bom { "\u{feff}" } else { "" }, text.trim_end(), if last { "\n" } else { "" });
        if crlf { text.replace('\n', "\r\n") } else { text }
    })
}

fn json_settings() -> impl Strategy<Value = String> {
    let leaf = prop_oneof![
        any::<bool>().prop_map(Value::from),
        any::<i32>().prop_map(Value::from),
        "\\PC{0,6}".prop_map(Value::from)
    ];
    let other = leaf.prop_recursive(2, 8, 3, |inner| {
        let object = prop::collection::btree_map("[a-c/~\"]{0,3}", inner.clone(), 0..3).prop_map(|keys| json!(keys));
        prop_oneof![prop::collection::vec(inner, 0..3).prop_map(Value::from), object]
    });
    let group = "[a-z]{1,5}".prop_map(|command| json!({"hooks": [{"type": "command", "command": command}]}));
    let hooks = prop::collection::btree_map("Stop|PreToolUse|Other", prop::collection::vec(group, 0..3), 0..3);
    let allow =
        prop::collection::vec("Bash\\((ls|gatewalk next:\\*)\\)", 0..5).prop_map(|rules| json!({"allow": rules}));
    let plugins = prop::collection::btree_map("superpowers@claude-plugins-official|other", any::<bool>(), 0..2);
    let parts = (prop::option::of(hooks), prop::option::of(allow), prop::option::of(plugins), prop::option::of(other));
    saved((parts, prop::option::of("  |    |\t")).prop_map(|((hooks, allow, plugins, other), indent)| {
        let mut value = json!({"hooks": hooks, "permissions": allow, "enabledPlugins": plugins, "other": other});
        value.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        let Some(indent) = indent else { return value.to_string() };
        let (mut text, style) = (Vec::new(), serde_json::ser::PrettyFormatter::with_indent(indent.as_bytes()));
        value.serialize(&mut serde_json::Serializer::with_formatter(&mut text, style)).unwrap();
        String::from_utf8(text).unwrap()
    }))
}

fn toml_settings() -> impl Strategy<Value = String> {
    let features = prop::sample::select(vec![
        ("", ""),
        ("features.a = true\nzed = 1\nfeatures.b = false # why\n", ""),
        ("features = { omit_skill_descriptions = true }\n", ""),
        ("", "# flags\n[features]\n"),
        ("", "[ features ]\n  omit_skill_descriptions   = true # mine\n"),
    ]);
    let policy = prop::sample::select(vec![
        ("", ""),
        ("shell_environment_policy = { inherit = 'all' }\n", ""),
        ("", "[shell_environment_policy]\nset = { BASH_ENV = 'mine' }\n"),
        ("", "\n[shell_environment_policy.set]\nA = \"\"\"\n# two\nlines\"\"\"\n"),
    ]);
    let rest = prop::sample::subsequence(
        vec!["[[list]]\nat = 1979-05-27\n", "\n\n[mcp.'é']\nargs = [\n  1, # one\n]\n", "# end\n"],
        0..=3,
    );
    saved(("(# [a-zа-я ]{0,9}\n)?", features, policy, rest).prop_map(|(title, features, policy, rest)| {
        [&title, features.0, policy.0, features.1, policy.1, &rest.concat()].concat()
    }))
}

fn value(text: &str, format: Format) -> Value {
    SettingsFile { file: Path::new("generated"), format }.value(text).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn install_upgrade_and_uninstall_restore_every_byte(json in json_settings(), toml in toml_settings()) {
        let folder = Folder::with(&[(CLAUDE, &json), (CODEX, &toml)]);
        let before = folder.tree();
        for version in [1, 2] {
            folder.bring_to(Some(version));
            let (was, now) = (value(&json, Format::Json), value(&folder.read(CLAUDE), Format::Json));
            let theirs = was["hooks"]["Stop"].as_array().cloned().unwrap_or_default();
            prop_assert_eq!(&now["hooks"]["Stop"].as_array().unwrap()[..theirs.len()], &theirs[..]);
            prop_assert_eq!(&now["hooks"]["Stop"][theirs.len()]["hooks"][0]["command"], &json!(format!("/v{version}/gatewalk")));
            prop_assert_eq!(&now["other"], &was["other"]);
            prop_assert_eq!(&value(&folder.read(CODEX), Format::Toml)["features"]["omit_skill_descriptions"], &json!(false));
        }
        folder.bring_to(None);
        prop_assert_eq!(folder.tree(), before);
    }

    #[test]
    fn what_the_person_adds_in_between_stays(json in json_settings(), toml in toml_settings(), upgrade: bool) {
        let add_json = |text: &str| {
            let separator = if value(text, Format::Json) == json!({}) { "" } else { "," };
            text.replacen('{', &format!("{{\"mine\": 1{separator}"), 1)
        };
        let add_toml = |text: &str| format!("{text}\n# note\n[mine]\nx = 1\n");
        let folder = Folder::with(&[(CLAUDE, &json), (CODEX, &toml)]);
        folder.bring_to(Some(1));
        folder.write(CLAUDE, &add_json(&folder.read(CLAUDE)));
        folder.write(CODEX, &add_toml(&folder.read(CODEX)));
        if upgrade {
            folder.bring_to(Some(2));
        }
        folder.bring_to(None);
        prop_assert_eq!(value(&folder.read(CLAUDE), Format::Json), value(&add_json(&json), Format::Json));
        prop_assert_eq!(value(&folder.read(CODEX), Format::Toml), value(&add_toml(&toml), Format::Toml));
        prop_assert_eq!(folder.read(CODEX).matches('#').count(), add_toml(&toml).matches('#').count());
        for (file, text) in [(CLAUDE, &json), (CODEX, &toml)] {
            prop_assert_eq!(folder.read(file).starts_with('\u{feff}'), text.starts_with('\u{feff}'));
        }
    }
}
