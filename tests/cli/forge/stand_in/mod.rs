//! GitHub, GitLab, Bitbucket Server, Jira and Yandex Tracker on loopback, written from their documentation.
//!
//! Each forge holds the repository `acme/shop`, and each other tracker the project `SHOP`. Lists come two items to a page.

mod bitbucket;
mod github;
mod gitlab;
mod jira;
mod tickets;

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};
pub use tickets::Issue;

pub const TOKEN: &str = "not-a-real-token";
/// The number of the pull request that `State::threads` are on.
const REVIEWED: usize = 7;
const PAGE: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Service {
    Github,
    Gitlab,
    Bitbucket,
    JiraCloud,
    JiraDataCenter,
    Yandex,
}

pub const TRACKERS: [Service; 5] =
    [Service::Yandex, Service::JiraCloud, Service::JiraDataCenter, Service::Github, Service::Gitlab];
pub const FORGES: [Service; 3] = [Service::Github, Service::Gitlab, Service::Bitbucket];

#[derive(Default)]
pub struct State {
    /// Those that were opened, numbered from 1.
    pub pulls: Vec<Pull>,
    pub issues: Vec<Issue>,
    /// Such as `GET /path?query`.
    pub requests: Vec<String>,
    /// Given to the next requests in place of the real answers.
    pub scripted: VecDeque<Answer>,
    /// Whether the next thing that is created is answered with 502 all the same.
    pub loses_answer: bool,
    pub head: String,
    pub files: Vec<String>,
    pub threads: Vec<Thread>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pull {
    pub head: String,
    pub base: String,
    pub title: String,
    pub body: String,
}

#[derive(Clone, Default)]
pub struct Thread {
    pub place: Option<(String, u32)>,
    pub resolved: bool,
    /// The comment, then its replies.
    pub texts: Vec<String>,
}

#[derive(Clone)]
pub struct Answer {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: Value,
}

impl Answer {
    pub fn new(status: u16, body: Value) -> Self {
        Self { status, headers: Vec::new(), body }
    }

    pub fn header(mut self, name: &'static str, value: impl ToString) -> Self {
        self.headers.push((name, value.to_string()));
        self
    }
}

struct Request<'a> {
    /// The stand-in's own address.
    site: &'a str,
    method: &'a str,
    path: &'a str,
    query: HashMap<String, String>,
    authorization: &'a str,
    body: Value,
    raw: &'a str,
}

impl Request<'_> {
    fn has_bearer(&self) -> bool {
        self.authorization == format!("Bearer {TOKEN}")
    }

    fn parameter(&self, name: &str) -> &str {
        self.query.get(name).map_or("", String::as_str)
    }

    fn text(&self, pointer: &str) -> String {
        self.body.pointer(pointer).and_then(Value::as_str).unwrap_or_default().into()
    }
}

/// The page that begins at `start`, and where the next begins.
fn page(items: Vec<Value>, start: usize) -> (Vec<Value>, Option<usize>) {
    let next = Some(start + PAGE).filter(|next| *next < items.len());
    (items.into_iter().skip(start).take(PAGE).collect(), next)
}

pub struct StandIn {
    pub service: Service,
    /// `http://127.0.0.1:PORT`
    pub url: String,
    server: Arc<tiny_http::Server>,
    state: Arc<Mutex<State>>,
}

impl StandIn {
    pub fn start(service: Service) -> Self {
        let server = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let stand_in = Self { service, url: format!("http://{}", server.server_addr()), server, state: Arc::default() };
        let (server, state, site) = (stand_in.server.clone(), stand_in.state.clone(), stand_in.url.clone());
        std::thread::spawn(move || {
            server.incoming_requests().for_each(|request| serve(service, &site, &state, request));
        });
        stand_in
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// The variables that let Gatewalk in.
    pub fn env(&self) -> Vec<(&'static str, &'static str)> {
        match self.service {
            Service::Github => vec![("GITHUB_TOKEN", TOKEN)],
            Service::Gitlab => vec![("GITLAB_TOKEN", TOKEN)],
            Service::Bitbucket => vec![("BITBUCKET_TOKEN", TOKEN)],
            Service::JiraCloud => vec![("JIRA_API_TOKEN", TOKEN), ("JIRA_EMAIL", jira::EMAIL)],
            Service::JiraDataCenter => vec![("JIRA_API_TOKEN", TOKEN)],
            Service::Yandex => vec![("YANDEX_TRACKER_TOKEN", TOKEN), ("YANDEX_TRACKER_ORG_ID", "1")],
        }
    }

    /// The config that makes it the project's tracker.
    pub fn config(&self) -> String {
        let (kind, project) = match self.service {
            Service::Github => ("GitHub", "acme/shop"),
            Service::Gitlab => ("gitlab", "acme/shop"),
            Service::Yandex => ("yandex", "SHOP"),
            _ => ("jira", "SHOP"),
        };
        format!("[tracker]\nkind = '{kind}'\nurl = '{}'\nproject = '{project}'\n", self.url)
    }

    /// The repository as a git remote. The stand-in does not speak git.
    pub fn remote(&self) -> String {
        format!("{}{}/acme/shop.git", self.url, if self.service == Service::Bitbucket { "/scm" } else { "" })
    }

    pub fn pull_url(&self, number: usize) -> String {
        match self.service {
            Service::Github => github::web(&self.url, number),
            Service::Gitlab => gitlab::web(&self.url, number),
            _ => bitbucket::web(&self.url, number),
        }
    }

    pub fn review_url(&self) -> String {
        self.pull_url(REVIEWED)
    }

    /// Answers the next request with 429.
    pub fn limit_rate(&self, seconds: u64) {
        let answer = Answer::new(429, json!({"message": "Too many requests"})).header("Retry-After", seconds);
        self.state().scripted.push_back(answer);
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn serve(service: Service, site: &str, state: &Mutex<State>, mut raw: tiny_http::Request) {
    let sent = std::io::read_to_string(raw.as_reader()).unwrap_or_default();
    let body = serde_json::from_str(&sent).unwrap_or_default();
    let (path, query) = raw.url().split_once('?').unwrap_or((raw.url(), ""));
    let decoded =
        |text: &str| percent_encoding::percent_decode_str(&text.replace('+', " ")).decode_utf8_lossy().into_owned();
    let pairs = query.split('&').filter_map(|pair| pair.split_once('='));
    let authorization = raw.headers().iter().find(|header| header.field.equiv("Authorization"));
    let request = Request {
        site,
        method: raw.method().as_str(),
        path,
        query: pairs.map(|(name, value)| (name.into(), decoded(value))).collect(),
        authorization: authorization.map_or("", |header| header.value.as_str()),
        body,
        raw: &sent,
    };
    let mut state = state.lock().unwrap();
    state.requests.push(format!("{} {}", request.method, raw.url()));
    let mut answer = state.scripted.pop_front().unwrap_or_else(|| match service {
        Service::Github | Service::Gitlab
            if request.has_bearer()
                && let Some(answer) = tickets::answer(service, &request, &mut state) =>
        {
            answer
        }
        Service::Yandex => {
            let has_organisation = raw.headers().iter().any(|header| header.field.equiv("X-Org-ID"));
            let is_known = has_organisation && request.authorization == format!("OAuth {TOKEN}");
            let error = |status| Answer::new(status, json!({"errors": {}, "errorMessages": [], "statusCode": status}));
            if is_known { tickets::answer(service, &request, &mut state).unwrap_or(error(404)) } else { error(401) }
        }
        Service::Github => github::answer(&request, &mut state),
        Service::Gitlab => gitlab::answer(&request, &mut state),
        Service::Bitbucket => bitbucket::answer(&request, &mut state),
        Service::JiraCloud | Service::JiraDataCenter => jira::answer(service, &request, &mut state),
    });
    if answer.status == 201 && std::mem::take(&mut state.loses_answer) {
        answer = Answer::new(502, Value::Null);
    }
    drop(state);
    let mut response = tiny_http::Response::from_string(answer.body.to_string()).with_status_code(answer.status);
    for (name, value) in answer.headers {
        response.add_header(tiny_http::Header::from_bytes(name, value).unwrap());
    }
    raw.respond(response).unwrap();
}
