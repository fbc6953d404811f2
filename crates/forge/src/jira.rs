//! Tickets in Jira Cloud and Data Center, through version 2 of the REST API, which both have.

use std::time::Duration;

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::text;
use serde::Deserialize;
use serde_json::{Value, json};

use super::MAX_TITLE_BYTES;
use super::access::{self, Env, JIRA};
use super::address::{Address, Scheme, encoded};
use super::client::Client;

/// Jira allows 32,767 characters, and some go to the markup around the text.
const MAX_DESCRIPTION_BYTES: usize = 32_000;
const MAX_LABEL_BYTES: usize = 255;

pub struct Jira {
    client: Client,
}

pub struct NewTicket<'a> {
    /// The project's key.
    pub project: &'a str,
    /// The issue type's name, such as `Task`.
    pub kind: &'a str,
    pub summary: &'a str,
    pub description: &'a str,
    /// A label that tells this ticket from all others of the project.
    pub label: &'a str,
}

#[derive(Deserialize)]
struct Found {
    issues: Vec<Issue>,
}

#[derive(Deserialize)]
struct Issue {
    key: String,
}

impl Jira {
    /// A client for the Jira at `url`. It makes no request, and fails if the site has no token.
    pub fn new(url: &str) -> Result<Self> {
        Self::within(url, &access::process_env)
    }

    pub(super) fn within(url: &str, env: Env) -> Result<Self> {
        let site = Address::of_site(url.trim()).filter(|site| site.scheme != Scheme::Ssh).ok_or_else(|| {
            Problem::new("Jira's address is not a web address").hint("give one such as https://TEAM.atlassian.net")
        })?;
        let client = Client::new(&JIRA, &site, site.clone(), Duration::from_secs(5), env);
        client.token()?;
        Ok(Self { client })
    }

    /// The key of the project's ticket with this label, which is created if there is none.
    pub fn find_or_create(&self, ticket: &NewTicket) -> Result<String> {
        let NewTicket { project, kind, summary, description, label } = ticket;
        if label.is_empty() || label.len() > MAX_LABEL_BYTES || label.contains(char::is_whitespace) {
            let message = format!("{} cannot be a label in Jira", text::code(label));
            return Err(Problem::new(message).hint(format!("use 1 to {MAX_LABEL_BYTES} bytes and no space")).into());
        }
        // The token is tried first, since a search with a bad one runs as an anonymous user's and finds nothing.
        self.client.get::<Value>("/rest/api/2/myself")?;
        let server: Value = self.client.get("/rest/api/2/serverInfo")?;
        let search = if server["deploymentType"] == "Cloud" { "search/jql" } else { "search" };
        let jql = format!("project = {} AND labels = {} ORDER BY created ASC", literal(project), literal(label));
        let found: Found =
            self.client.get(&format!("/rest/api/2/{search}?maxResults=1&fields=key&jql={}", encoded(&jql)))?;
        let create = || {
            let fields = json!({
                "project": {"key": project},
                "issuetype": {"name": kind},
                "summary": text::clip(&text::one_line(summary), MAX_TITLE_BYTES),
                "description": verbatim(description),
                "labels": [label],
            });
            self.client.create("/rest/api/2/issue", &json!({"fields": fields}))
        };
        let Issue { key } = found.issues.into_iter().next().map_or_else(create, Ok)?;
        // The key goes into the names of branches.
        if !key.starts_with(char::is_alphanumeric) || !key.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)) {
            return Err(Problem::new("Jira's answer holds no ticket key").into());
        }
        Ok(key)
    }
}

/// A string in JQL.
fn literal(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// Text in which Jira sees no markup, mention or image.
fn verbatim(text: &str) -> String {
    let inner = regex::Regex::new(r"(?i)\{(noformat)").expect("it is valid").replace_all(text, "{ $1");
    format!("{{noformat}}\n{}\n{{noformat}}", text::clip(&inner, MAX_DESCRIPTION_BYTES))
}
