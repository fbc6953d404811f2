//! GitLab's REST API, version 4.

use std::time::Duration;

use anyhow::Result;
use gatewalk_sys::text;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::access::{Env, GITLAB};
use super::address::encoded;
use super::client::{Client, all_pages};
use super::locate::Location;
use super::{Comment, ForgeApi, NewPull, Repository, Review, Thread};

const MAX_BODY_BYTES: usize = 1_048_576;

pub(super) const API: ForgeApi =
    ForgeApi { service: &GITLAB, client, max_body_bytes: MAX_BODY_BYTES, find_pull, open_pull, review };

fn client(at: &Location, env: Env) -> Client {
    // GitLab's rate limits are by the minute.
    Client::new(&GITLAB, &at.site, at.site.clone(), Duration::from_secs(60), env)
}

fn requests(Repository { at, .. }: &Repository) -> String {
    format!("/api/v4/projects/{}/merge_requests", encoded(&format!("{}/{}", at.owner, at.name)))
}

/// Gets every page of a list. `path` must already have a query string.
fn list<T: DeserializeOwned>(repository: &Repository, path: &str) -> Result<Vec<T>> {
    all_pages(|page: Option<String>| {
        let page = encoded(page.as_deref().unwrap_or("1"));
        repository.client.get_with_header(&format!("{}{path}&page={page}", requests(repository)), "x-next-page")
    })
}

#[derive(Deserialize)]
struct MergeRequest {
    web_url: String,
    sha: Option<String>,
    source_project_id: Option<u64>,
    target_project_id: u64,
}

fn find_pull(repository: &Repository, head: &str) -> Result<Option<String>> {
    let found: Vec<MergeRequest> =
        list(repository, &format!("?state=all&per_page=100&source_branch={}", encoded(head)))?;
    // A fork may have a branch of the same name.
    Ok(found.into_iter().find(|found| found.source_project_id == Some(found.target_project_id)).map(|own| own.web_url))
}

fn open_pull(repository: &Repository, NewPull { head, base, title, body }: &NewPull) -> Result<String> {
    // GitLab runs a line such as `/merge` as a quick action, unless it is indented. It ignores carriage returns.
    let body = format!("\n{body}").replace('\r', "").replace("\n/", "\n /");
    let description = text::clip(&body[1..], MAX_BODY_BYTES);
    let request = json!({"source_branch": head, "target_branch": base, "title": title, "description": description});
    Ok(repository.client.create::<MergeRequest>(&requests(repository), &request)?.web_url)
}

#[derive(Deserialize)]
struct Diff {
    new_path: String,
    deleted_file: bool,
}

#[derive(Deserialize)]
struct Discussion {
    notes: Vec<Note>,
}

#[derive(Deserialize)]
struct Note {
    id: u64,
    body: String,
    author: Value,
    system: bool,
    resolvable: bool,
    resolved: Option<bool>,
    position: Option<Position>,
}

#[derive(Deserialize)]
struct Position {
    new_path: Option<String>,
    new_line: Option<u32>,
    head_sha: Option<String>,
}

fn review(repository: &Repository, number: u64) -> Result<Review> {
    let request: MergeRequest = repository.client.get(&format!("{}/{number}", requests(repository)))?;
    // Each entry holds a file's whole diff, so the pages are small.
    let diffs: Vec<Diff> = list(repository, &format!("/{number}/diffs?per_page=30"))?;
    let discussions: Vec<Discussion> = list(repository, &format!("/{number}/discussions?per_page=100"))?;
    Ok(Review {
        files: diffs.into_iter().filter(|diff| !diff.deleted_file).map(|diff| diff.new_path).collect(),
        threads: discussions.into_iter().filter_map(|discussion| thread(&request, discussion.notes)).collect(),
        head: request.sha.unwrap_or_default(),
    })
}

fn thread(request: &MergeRequest, mut notes: Vec<Note>) -> Option<Thread> {
    notes.retain(|note| !note.system);
    let mut resolvable = notes.iter().filter(|note| note.resolvable).peekable();
    if resolvable.peek().is_some() && resolvable.all(|note| note.resolved == Some(true)) {
        return None;
    }
    let first = notes.first()?;
    let position = first.position.as_ref();
    let comment = |note: &Note| Comment {
        author: note.author["username"].as_str().unwrap_or("ghost").into(),
        text: note.body.clone(),
    };
    Some(Thread {
        path: position.and_then(|position| position.new_path.clone()),
        line: position.filter(|position| position.head_sha == request.sha).and_then(|position| position.new_line),
        url: format!("{}#note_{}", request.web_url, first.id),
        comments: notes.iter().map(comment).collect(),
    })
}
