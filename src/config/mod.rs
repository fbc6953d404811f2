//! The project's `.gatewalk/config.toml`.

mod gate;
mod host;
pub mod memory;
pub mod run;
pub mod ship;
mod verify;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
pub use gate::{Gate, Mode};
use gatewalk_forge::tracker;
use gatewalk_sys::error::{Problem, check_format};
use gatewalk_sys::project::{CONFIG, Project};
use gatewalk_sys::{fs, glob, text};
pub use host::Host;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};
pub use verify::Verify;

pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The format of this file.
    #[serde(rename = "version")]
    #[cfg_attr(test, schemars(extend("default" = FORMAT)))]
    _version: u32,
    /// Which skills, rules and checks fit the project.
    pub platform: Platform,
    /// The hosts to install for. None means Claude Code and Codex.
    pub hosts: Vec<Host>,
    /// Whether the config and documents are left visible for the team to commit.
    pub shared: bool,
    pub verify: Verify,
    /// The mode of a gate, as in `scope = "warn"`. It is `enforce` unless set to `warn` or `off`.
    pub gates: BTreeMap<Gate, Mode>,
    pub quick: Quick,
    pub review: Review,
    pub person: Person,
    /// What a host's `light`, `standard` and `deep` reviewers run on, as in `claude.light = "haiku"`: a model in
    /// Claude Code (haiku, sonnet, inherit), a reasoning effort in the others (low, medium, high).
    pub models: Models,
    pub memory: memory::Memory,
    pub run: run::Run,
    pub ship: ship::Ship,
    pub tracker: Option<tracker::Settings>,
    /// For `models`. Each key falls back on the rules pack's.
    pub openapi: gatewalk_openapi::Settings,
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    VariantNames,
    clap::ValueEnum,
)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(!try_from))]
#[serde(rename_all = "lowercase", try_from = "String")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Platform {
    Android,
    Ios,
    #[default]
    Generic,
}

/// Lets serde read these enums in any letter case, and name the choices when it cannot.
macro_rules! read_in_any_case {
    ($($name:ty),*) => {$(
        impl TryFrom<String> for $name {
            type Error = String;

            fn try_from(word: String) -> Result<Self, String> {
                let choices = <Self as strum::VariantNames>::VARIANTS;
                word.trim().parse().map_err(|_| format!("`{word}` is not one of {}", choices.join(", ")))
            }
        }
    )*};
}
read_in_any_case!(Platform, Gate, Mode, Host, memory::Provider, run::Role);

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Quick {
    /// The most files that a quick fix may change, by weight.
    pub max_files: usize,
    /// The most lines that it may change, by weight.
    pub max_lines: usize,
}

impl Default for Quick {
    fn default() -> Self {
        Self { max_files: 5, max_lines: 80 }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Review {
    /// Whether each task gets a review of its own.
    pub every_task: bool,
    /// Tasks share a review until they weigh this many lines together.
    pub batch_lines: usize,
    /// A larger diff gets the deep reviewer.
    pub deep_lines: usize,
    /// Globs and API names, added to the built-in sensitive ones.
    pub sensitive: Vec<String>,
    /// Another host that reviews the finished change as well.
    pub second_opinion: Option<Host>,
}

impl Default for Review {
    fn default() -> Self {
        Self { every_task: false, batch_lines: 40, deep_lines: 400, sensitive: Vec::new(), second_opinion: None }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Person {
    /// Whether "yes" and "commit that" count. Otherwise only the typed commands approve and grant.
    pub plain_words: bool,
}

impl Default for Person {
    fn default() -> Self {
        Self { plain_words: true }
    }
}

/// For each host, what a tier runs on: a model in Claude Code, a reasoning effort in the others.
pub type Models = BTreeMap<Host, BTreeMap<Tier, String>>;

/// How strong a model the work calls for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Tier {
    Light,
    Standard,
    Deep,
}

impl Tier {
    pub const ALL: [Self; 3] = [Self::Light, Self::Standard, Self::Deep];

    pub fn reviewer(self) -> &'static str {
        match self {
            Self::Light => "gw-reviewer-light",
            Self::Standard => "gw-reviewer",
            Self::Deep => "gw-reviewer-deep",
        }
    }
}

impl Config {
    pub fn of(project: &Project) -> Result<Self> {
        Self::load(&project.installed_root.join(CONFIG))
    }

    pub fn load(path: &Path) -> Result<Self> {
        Self::parse(&fs::read_text(path)?.unwrap_or_default(), path)
    }

    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        let config: Self = parse_toml(text, path, FORMAT)?;
        let fix = |message: String| Problem::new(format!("{}: {message}", path.display()));
        let run = &config.run;
        let times = [
            ("verify.timeout", config.verify.timeout),
            ("run.timeout", run.timeout),
            ("run.idle", run.idle),
            ("run.limit_wait", run.limit_wait),
        ];
        if let Some((key, _)) = times.iter().find(|(_, time)| !time.is_positive()) {
            return Err(fix(format!("{key} must be above zero")).hint("write it like \"30m\"").into());
        }
        if run.attempts == 0 || run.judge_threshold > 10 {
            return Err(fix("a limit under [run] can never be met".into())
                .hint("attempts is 1 or more, judge_threshold 10 or less")
                .into());
        }
        // Otherwise it would show only after the last task.
        if let Some(slot) = ["{file}", "{class}"]
            .iter()
            .find(|slot| run.module_check.iter().any(|line| line.replace("${", "").contains(**slot)))
        {
            return Err(fix(format!("run.module_check checks a whole module, so there is no {slot} to fill in"))
                .hint("use {module} or {dir}")
                .into());
        }
        if config.verify.commands.iter().any(|command| command.trim().is_empty()) {
            return Err(fix("verify.commands holds an empty command".into()).hint("take it out").into());
        }
        let is_plain = |part: &str| !part.is_empty() && part != ".." && part != "." && !part.contains(['\\', '*']);
        let is_outside =
            |folder: &&String| !folder.trim_start_matches("./").trim_end_matches('/').split('/').all(is_plain);
        if let Some(folder) = config.verify.folders.iter().find(is_outside) {
            let problem = fix(format!("`{folder}` in verify.folders is no folder of the project"));
            return Err(problem.hint("write it like \"apps/web\"").into());
        }
        for pattern in config.verify.skip.iter().chain(&config.review.sensitive) {
            if let Some(why) = glob::fault(pattern) {
                return Err(fix(format!("`{pattern}` is no glob: {why}")).hint("write it like \"**/auth/**\"").into());
            }
        }
        Ok(config)
    }

    pub fn mode(&self, gate: Gate) -> Mode {
        self.gates.get(&gate).copied().unwrap_or_default()
    }
}

/// Reads one of our TOML files. An error names the line, and a `version` above `format` is refused as such.
pub fn parse_toml<T: serde::de::DeserializeOwned>(text: &str, path: &Path, format: u32) -> Result<T> {
    let describe = |error: toml::de::Error| {
        let line =
            error.span().map_or(1, |span| text.bytes().take(span.start).filter(|&byte| byte == b'\n').count() + 1);
        let cause = text::invisible_cause(text.split('\n').nth(line - 1).unwrap_or_default(), "");
        let (what, fix) =
            cause.map_or((error.message().into(), "fix that line and try again".into()), |it| (it.message, it.fix));
        Problem::new(format!("{}:{line}: {what}", path.display())).hint(fix)
    };
    let document = toml::de::DeTable::parse(text).map_err(describe)?;
    let version =
        document.get_ref().get("version").and_then(|value| value.get_ref().as_integer()?.as_str().parse().ok());
    check_format(path.display(), version, format)?;
    Ok(T::deserialize(toml::de::Deserializer::from(document)).map_err(describe)?)
}
