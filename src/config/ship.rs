//! The `[ship]` tables: branches, their names, the forge and the tracker.

use std::num::NonZeroUsize;

use gatewalk_forge as forge;
use gatewalk_forge::tracker::{Kind, Settings};
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Ship {
    /// The most files in one branch.
    pub batch: NonZeroUsize,
    /// The most branches of one change that await a merge.
    pub max_branches: NonZeroUsize,
    pub branch: Option<String>,
    pub message: Option<String>,
    /// Makes a scratch checkout fit for the checks, as `npm ci` does.
    pub prepare: Option<String>,
    pub remote: String,
    /// The branch that pull requests go into.
    pub base: Option<String>,
    pub forge: Option<forge::Kind>,
    /// The repository's address at the forge, where the remote's does not show it.
    pub repository: Option<String>,
    pub jira: Option<Jira>,
}

impl Default for Ship {
    fn default() -> Self {
        Self {
            batch: const { NonZeroUsize::new(100).unwrap() },
            max_branches: const { NonZeroUsize::new(3).unwrap() },
            branch: None,
            message: None,
            prepare: None,
            remote: "origin".into(),
            base: None,
            forge: None,
            repository: None,
            jira: None,
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Jira {
    pub url: String,
    pub project: String,
    /// The issue type.
    #[serde(default = "task")]
    pub kind: String,
}

fn task() -> String {
    "Task".into()
}

impl super::Config {
    /// Where `ship` makes its tickets. `[ship.jira]` names a place for those alone.
    pub fn tracker_of_ship(&self) -> Option<Settings> {
        let own = self.ship.jira.clone().map(|Jira { url, project, kind }| Settings {
            kind: Kind::Jira,
            url: Some(url),
            project: Some(project),
            issue_type: Some(kind),
        });
        own.or_else(|| self.tracker.clone())
    }
}
