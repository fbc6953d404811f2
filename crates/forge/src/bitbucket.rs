//! The REST API of Bitbucket Server and Data Center.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::access::{BITBUCKET, Env};
use super::address::encoded;
use super::client::{Client, all_pages};
use super::locate::Location;
use super::{Comment, ForgeApi, NewPull, Repository, Review, Thread};

pub(super) const API: ForgeApi =
    ForgeApi { service: &BITBUCKET, client, max_body_bytes: 32_768, find_pull, open_pull, review };

fn client(at: &Location, env: Env) -> Client {
    Client::new(&BITBUCKET, &at.site, at.site.clone(), Duration::from_secs(5), env)
}

fn pulls(at: &Location) -> String {
    format!("/projects/{}/repos/{}/pull-requests", encoded(&at.owner), encoded(&at.name))
}

fn api(repository: &Repository, path: &str) -> String {
    format!("/rest/api/1.0{}{path}", pulls(&repository.at))
}

fn web(Repository { at, .. }: &Repository, id: u64) -> String {
    format!("{}{}/{id}", at.site, pulls(at))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page<T> {
    values: Vec<T>,
    is_last_page: bool,
    next_page_start: Option<u64>,
}

/// Gets every page of a list. `path` must already have a query string.
fn list<T: DeserializeOwned>(repository: &Repository, path: &str) -> Result<Vec<T>> {
    all_pages(|start| {
        let page: Page<T> = repository.client.get(&api(repository, &format!("{path}&start={}", start.unwrap_or(0))))?;
        Ok((page.values, page.next_page_start.filter(|_| !page.is_last_page)))
    })
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Pull {
    id: u64,
    from_ref: Ref,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Ref {
    latest_commit: String,
}

fn find_pull(repository: &Repository, head: &str) -> Result<Option<String>> {
    let query = format!("?state=ALL&direction=OUTGOING&at={}", encoded(&format!("refs/heads/{head}")));
    let page: Page<Pull> = repository.client.get(&api(repository, &query))?;
    Ok(page.values.first().map(|pull| web(repository, pull.id)))
}

fn open_pull(repository: &Repository, NewPull { head, base, title, body }: &NewPull) -> Result<String> {
    let own = json!({"slug": repository.at.name, "project": {"key": repository.at.owner}});
    let [from, to] = [head, base].map(|branch| json!({"id": format!("refs/heads/{branch}"), "repository": own}));
    let pull = json!({"title": title, "description": body, "fromRef": from, "toRef": to});
    Ok(web(repository, repository.client.create::<Pull>(&api(repository, ""), &pull)?.id))
}

#[derive(Deserialize)]
struct Change {
    path: Path,
    r#type: String,
}

#[derive(Deserialize)]
struct Path {
    components: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Activity {
    comment_action: Option<String>,
    comment: Option<Note>,
    comment_anchor: Option<Anchor>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Anchor {
    path: Option<String>,
    line: Option<u32>,
    file_type: Option<String>,
    orphaned: bool,
}

/// A comment. Older servers leave out what they do not have, such as resolved threads.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Note {
    id: u64,
    text: String,
    author: Value,
    state: String,
    severity: String,
    thread_resolved: bool,
    comments: Vec<Note>,
}

impl Note {
    fn with_replies(&self) -> Vec<&Self> {
        [self].into_iter().chain(self.comments.iter().flat_map(Self::with_replies)).collect()
    }

    fn is_open(&self) -> bool {
        let has_open_task = self.with_replies().iter().any(|note| note.severity == "BLOCKER" && note.state == "OPEN");
        has_open_task || !(self.thread_resolved || self.state == "RESOLVED")
    }
}

fn review(repository: &Repository, number: u64) -> Result<Review> {
    let pull: Pull = repository.client.get(&api(repository, &format!("/{number}")))?;
    let changes: Vec<Change> = list(repository, &format!("/{number}/changes?withComments=false&limit=1000"))?;
    let activities: Vec<Activity> = list(repository, &format!("/{number}/activities?limit=100"))?;
    let notes = |action: &'static str| {
        let matching = activities.iter().filter(move |activity| activity.comment_action.as_deref() == Some(action));
        matching.filter_map(|activity| Some((activity.comment.as_ref()?, activity.comment_anchor.as_ref())))
    };
    let replies = notes("ADDED").flat_map(|(note, _)| note.with_replies().split_off(1));
    let mut passed: HashSet<u64> = replies.chain(notes("DELETED").map(|(note, _)| note)).map(|note| note.id).collect();
    let comment = |note: &Note| Comment {
        author: note.author["name"].as_str().unwrap_or("ghost").into(),
        text: note.text.clone(),
    };
    let thread = |(note, anchor): (&Note, Option<&Anchor>)| Thread {
        path: anchor.and_then(|anchor| anchor.path.clone()),
        line: anchor.filter(|at| !at.orphaned && at.file_type.as_deref() != Some("FROM")).and_then(|at| at.line),
        url: format!("{}/overview?commentId={}", web(repository, number), note.id),
        comments: note.with_replies().into_iter().filter(|note| note.state != "PENDING").map(comment).collect(),
    };
    // The newest activity comes first.
    let threads =
        notes("ADDED").rev().filter(|(note, _)| note.is_open() && passed.insert(note.id)).map(thread).collect();
    let kept = changes.into_iter().filter(|change| change.r#type != "DELETE");
    Ok(Review {
        head: pull.from_ref.latest_commit,
        files: kept.map(|change| change.path.components.join("/")).collect(),
        threads,
    })
}
