//! GitHub: REST for pull requests, and GraphQL for reviews, since only that knows what is resolved.

use std::time::Duration;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::access::{Env, GITHUB, is_github_cloud};
use super::address::{Address, encoded};
use super::client::{Client, all_pages};
use super::locate::Location;
use super::{Comment, ForgeApi, NewPull, Repository, Review, Thread};

pub(super) const API: ForgeApi =
    ForgeApi { service: &GITHUB, client, max_body_bytes: 65_536, find_pull, open_pull, review };

const PAGE_INFO: &str = "pageInfo { hasNextPage endCursor }";
const NOTE: &str = "body url isMinimized author { __typename login }";

fn client(at: &Location, env: Env) -> Client {
    Client::new(&GITHUB, &at.site, base(&at.site), Duration::from_secs(60), env)
}

pub(super) fn base(site: &Address) -> Address {
    match is_github_cloud(&site.host) {
        true => Address { host: format!("api.{}", site.host), ..site.web(&[]) },
        false => site.web(&["api".into()]),
    }
}

pub(super) fn rest_root(at: &Location) -> &'static str {
    if is_github_cloud(&at.site.host) { "" } else { "/v3" }
}

fn pulls(Repository { at, .. }: &Repository) -> String {
    format!("{}/repos/{}/{}/pulls", rest_root(at), encoded(&at.owner), encoded(&at.name))
}

#[derive(Deserialize)]
struct Pull {
    html_url: String,
    head: Value,
}

fn find_pull(repository: &Repository, head: &str) -> Result<Option<String>> {
    let path = format!("{}?state=all&head={}:{}", pulls(repository), encoded(&repository.at.owner), encoded(head));
    let found: Vec<Pull> = repository.client.get(&path)?;
    Ok(found.into_iter().find(|pull| pull.head["ref"] == head).map(|pull| pull.html_url))
}

fn open_pull(repository: &Repository, NewPull { head, base, title, body }: &NewPull) -> Result<String> {
    let pull = json!({"head": head, "base": base, "title": title, "body": body});
    Ok(repository.client.create::<Pull>(&pulls(repository), &pull)?.html_url)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page<T> {
    nodes: Vec<Option<T>>,
    page_info: PageInfo,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageInfo {
    has_next_page: bool,
    end_cursor: Option<String>,
}

impl<T> Page<T> {
    fn split(self) -> (Vec<T>, Option<String>) {
        (self.nodes.into_iter().flatten().collect(), self.page_info.end_cursor.filter(|_| self.page_info.has_next_page))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    path: String,
    change_type: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ReviewThread {
    id: String,
    is_resolved: bool,
    path: String,
    line: Option<u32>,
    diff_side: String,
    comments: Page<Note>,
}

/// A comment of any sort, or the summary of a review.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Note {
    body: String,
    url: String,
    is_minimized: bool,
    /// The author is null for a deleted account.
    author: Value,
    state: Option<String>,
}

impl Note {
    fn stands(&self) -> bool {
        !self.is_minimized && !matches!(self.state.as_deref(), Some("PENDING" | "DISMISSED"))
    }
}

fn thread(path: Option<String>, line: Option<u32>, mut notes: Vec<Note>) -> Option<Thread> {
    notes.retain(Note::stands);
    let url = notes.first()?.url.clone();
    let comment =
        |note: Note| Comment { author: note.author["login"].as_str().unwrap_or("ghost").into(), text: note.body };
    Some(Thread { path, line, url, comments: notes.into_iter().map(comment).collect() })
}

struct Graph<'a> {
    repository: &'a Repository,
    number: u64,
}

impl Graph<'_> {
    fn ask<T: DeserializeOwned>(&self, query: String, variables: Value, pointer: &str) -> Result<T> {
        let mut answer: Value =
            self.repository.client.query("/graphql", &json!({"query": query, "variables": variables}))?;
        serde_json::from_value(answer.pointer_mut(pointer).map(Value::take).unwrap_or_default())
            .with_context(|| format!("GitHub's answer has no usable {pointer}"))
    }

    /// One field of the pull request. Only a list has a cursor: GraphQL refuses a variable that is not used.
    fn field<T: DeserializeOwned>(&self, name: &str, nodes: Option<&str>, after: Option<String>) -> Result<T> {
        let (cursor, selection) = nodes.map_or_else(Default::default, |nodes| {
            (", $after: String", format!("(first: 100, after: $after) {{ {PAGE_INFO} nodes {{ {nodes} }} }}"))
        });
        let query = format!(
            "query($owner: String!, $name: String!, $number: Int!{cursor}) {{ \
             repository(owner: $owner, name: $name) {{ pullRequest(number: $number) {{ {name}{selection} }} }} }}"
        );
        let at = &self.repository.at;
        let mut variables = json!({"owner": at.owner, "name": at.name, "number": self.number});
        if let Some(after) = after {
            variables["after"] = after.into();
        }
        self.ask(query, variables, &format!("/data/repository/pullRequest/{name}"))
    }

    fn list<T: DeserializeOwned>(&self, name: &str, nodes: &str) -> Result<Vec<T>> {
        all_pages(|after| Ok(self.field::<Page<T>>(name, Some(nodes), after)?.split()))
    }

    /// The comments of a thread, whose first page came with it.
    fn replies(&self, id: &str, first: Page<Note>) -> Result<Vec<Note>> {
        let query = format!(
            "query($id: ID!, $after: String) {{ node(id: $id) {{ ... on PullRequestReviewThread {{ \
             comments(first: 100, after: $after) {{ {PAGE_INFO} nodes {{ {NOTE} state }} }} }} }} }}"
        );
        let mut first = Some(first);
        all_pages(|after| {
            let next = || self.ask(query.clone(), json!({"id": id, "after": after}), "/data/node/comments");
            Ok(first.take().map_or_else(next, Ok)?.split())
        })
    }
}

fn review(repository: &Repository, number: u64) -> Result<Review> {
    let graph = Graph { repository, number };
    let head = graph.field("headRefOid", None, None)?;
    let files: Vec<File> = graph.list("files", "path changeType")?;
    let fields =
        format!("id isResolved path line diffSide comments(first: 20) {{ {PAGE_INFO} nodes {{ {NOTE} state }} }}");
    let mut threads = Vec::new();
    for open in graph.list::<ReviewThread>("reviewThreads", &fields)?.into_iter().filter(|found| !found.is_resolved) {
        let line = open.line.filter(|_| open.diff_side == "RIGHT");
        threads.extend(thread(Some(open.path), line, graph.replies(&open.id, open.comments)?));
    }
    let mut general: Vec<Note> = graph.list("reviews", &format!("{NOTE} state"))?;
    general.extend(graph.list::<Note>("comments", NOTE)?);
    // A bot's general comment is a status report, which nobody can resolve.
    general.retain(|note| note.author["__typename"] != "Bot");
    threads.extend(general.into_iter().filter_map(|note| thread(None, None, vec![note])));
    let files = files.into_iter().filter(|file| file.change_type != "DELETED").map(|file| file.path).collect();
    Ok(Review { head, files, threads })
}
