//! GitHub, GitLab, Bitbucket Server, Jira and Yandex Tracker.
//!
//! This crate is internal to Gatewalk. Its API changes without notice.

#![cfg_attr(not(test), deny(clippy::disallowed_methods))]

mod access;
mod address;
mod bitbucket;
mod client;
mod gh;
mod github;
mod gitlab;
mod locate;
#[cfg(test)]
mod tests;
pub mod tracker;

use access::Env;
pub use access::token_variables;
use anyhow::Result;
use client::Client;
use gatewalk_sys::error::Problem;
use gatewalk_sys::text;
use locate::Location;
use serde::{Deserialize, Serialize};

const MAX_TITLE_BYTES: usize = 255;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Github,
    Gitlab,
    Bitbucket,
}

/// Who runs the command. Only the person's may use the login that `gh` keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caller {
    Person,
    Agent,
}

pub struct NewPull<'a> {
    pub head: &'a str,
    pub base: &'a str,
    pub title: &'a str,
    pub body: &'a str,
}

/// What is still open on a pull request.
#[derive(Debug)]
pub struct Review {
    /// The commit at the pull request's tip.
    pub head: String,
    /// The files that the pull request adds or changes.
    pub files: Vec<String>,
    pub threads: Vec<Thread>,
}

/// A comment and its replies.
#[derive(Debug)]
pub struct Thread {
    /// The file that was commented on; `None` for a comment on the whole pull request.
    pub path: Option<String>,
    /// The line that was commented on; `None` if there is none, or if it has since changed or gone.
    pub line: Option<u32>,
    pub url: String,
    pub comments: Vec<Comment>,
}

#[derive(Debug)]
pub struct Comment {
    pub author: String,
    pub text: String,
}

/// What differs between the services.
struct ForgeApi {
    service: &'static access::Service,
    client: fn(&Location, Env) -> Client,
    max_body_bytes: usize,
    find_pull: fn(&Repository, &str) -> Result<Option<String>>,
    open_pull: fn(&Repository, &NewPull) -> Result<String>,
    review: fn(&Repository, u64) -> Result<Review>,
}

impl Kind {
    fn api(self) -> &'static ForgeApi {
        match self {
            Self::Github => &github::API,
            Self::Gitlab => &gitlab::API,
            Self::Bitbucket => &bitbucket::API,
        }
    }
}

pub struct Repository {
    at: Location,
    client: Client,
}

impl Repository {
    /// The repository of an https, ssh or scp-like remote, or of a web address. This makes no request.
    pub fn of_remote(url: &str, kind: Option<Kind>, caller: Caller) -> Result<Self> {
        let Self { at, mut client } = Self::within(url, kind, &access::process_env)?;
        if at.kind == Kind::Github && access::GITHUB.lacks_token(&at.site, &access::process_env) {
            client.token = client.token.or_else(|missing| gh::token(&at.site, caller, &missing));
        }
        Ok(Self { at, client })
    }

    /// The repository and the number in a pull request's web address.
    pub fn of_pull(url: &str, caller: Caller) -> Result<(Self, u64)> {
        if !url.contains('/') {
            let hint = "give the whole of it, such as https://github.com/OWNER/NAME/pull/7";
            return Err(Problem::usage("that is not a pull request's address").hint(hint).into());
        }
        let repository = Self::of_remote(url, None, caller)?;
        let number = repository.at.require_pull()?;
        Ok((repository, number))
    }

    fn within(url: &str, kind: Option<Kind>, env: Env) -> Result<Self> {
        let at = Location::of(url, kind, env)?;
        Ok(Self { client: (at.kind.api().client)(&at, env), at })
    }

    /// Has `tell` called with a message before each wait for a rate limit.
    pub fn telling(mut self, tell: impl Fn(&str) + 'static) -> Self {
        self.client.tell = Box::new(tell);
        self
    }

    pub fn require_token(&self) -> Result<()> {
        self.client.token().map(drop)
    }

    /// The web address of the pull request from the branch `head`, in any state.
    pub fn find_pull(&self, head: &str) -> Result<Option<String>> {
        (self.at.kind.api().find_pull)(self, head)
    }

    /// Opens a pull request, and returns its web address. The title and the body are cut to the service's limits.
    pub fn open_pull(&self, pull: &NewPull) -> Result<String> {
        let api = self.at.kind.api();
        let title = text::one_line(pull.title);
        let (title, body) = (text::clip(&title, MAX_TITLE_BYTES), text::clip(pull.body, api.max_body_bytes));
        (api.open_pull)(self, &NewPull { title: &title, body: &body, ..*pull })
    }

    pub fn review(&self, number: u64) -> Result<Review> {
        let mut review = (self.at.kind.api().review)(self, number)?;
        review.threads.retain(|thread| thread.comments.iter().any(|comment| !comment.text.trim().is_empty()));
        Ok(review)
    }
}
