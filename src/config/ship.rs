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
    /// The name of a branch; unless set, `gatewalk/{change}-{n}-{id}`, with `{ticket}` too if there is one.
    pub branch: Option<String>,
    /// The commit's message; unless set, `{title} ({tasks})`, with `{ticket}` too if there is one.
    pub message: Option<String>,
    /// Runs once in a scratch checkout before its checks, as `npm ci` would.
    pub prepare: Option<String>,
    /// The remote to push to.
    pub remote: String,
    /// The branch that pull requests go into; unless set, the one checked out.
    pub base: Option<String>,
    /// The kind of forge, where its address does not show it.
    pub forge: Option<forge::Kind>,
    /// The repository's address at the forge, where the remote's does not show it.
    pub repository: Option<String>,
    /// Another place than `[tracker]` for `ship --new-ticket`.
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
    /// The site.
    pub url: String,
    /// The project's key.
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
