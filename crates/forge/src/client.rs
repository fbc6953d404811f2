//! JSON over HTTP with one origin: the token, redirects, rate limits and errors.

use std::time::Duration;

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::{hash, http, text};
use itertools::Itertools;
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::http::{HeaderMap, Method};

use super::access::{Env, Service, Token};
use super::address::Address;

const REQUEST_LIMIT: Duration = Duration::from_secs(60);
/// How long one request may wait on rate limits, in all.
const MAX_TOTAL_WAIT: Duration = Duration::from_secs(300);
const MAX_TRIES: u32 = 6;
const MAX_TRIES_WHEN_DOWN: u32 = 3;
pub const MAX_ANSWER_BYTES: u64 = 32 << 20;
const MAX_PAGES: usize = 200;
pub const UNSURE: &str = "it may have been created all the same; run the command again, which looks for it first";

pub struct Client {
    service: &'static Service,
    /// The API's root.
    pub base: Address,
    /// These go with every request.
    pub headers: Vec<(&'static str, String)>,
    pub token: Result<Token, Problem>,
    http: http::Client,
    /// The first wait when a rate limit names none.
    backoff: Duration,
    /// This is called with a message before each wait.
    pub tell: Box<dyn Fn(&str)>,
}

#[derive(Clone, Copy)]
enum HttpRequest<'a> {
    Get,
    /// A POST that changes nothing.
    Query(&'a Value),
    Write(&'a Method, &'a Value),
    /// A file's name and its bytes.
    Upload(&'a str, &'a [u8]),
    /// A GET whose answer is a file, whatever that says.
    Download,
}

struct HttpResponse {
    status: u16,
    headers: HeaderMap,
    body: Vec<u8>,
}

/// Gathers a list. `page` is given a cursor, and returns its items and the next cursor.
pub fn all_pages<T, C>(mut page: impl FnMut(Option<C>) -> Result<(Vec<T>, Option<C>)>) -> Result<Vec<T>> {
    let (mut all, mut cursor) = (Vec::new(), None);
    for _ in 0..MAX_PAGES {
        let (items, next) = page(cursor)?;
        all.extend(items);
        cursor = next;
        if cursor.is_none() {
            return Ok(all);
        }
    }
    Err(Problem::new(format!("the server's list goes on past {MAX_PAGES} pages, which is the most that is read"))
        .into())
}

impl Client {
    /// A client that sends the token of `site`, and sends it to `base` alone.
    pub fn new(service: &'static Service, site: &Address, base: Address, backoff: Duration, env: Env) -> Self {
        let http = http::Client::new(REQUEST_LIMIT);
        Self {
            service,
            base,
            headers: Vec::new(),
            token: service.token(site, env),
            http,
            backoff,
            tell: Box::new(|_| {}),
        }
    }

    pub fn token(&self) -> Result<&Token> {
        self.token.as_ref().map_err(|missing_token| {
            Problem { hint: missing_token.hint.clone(), ..Problem::new(&missing_token.message) }.into()
        })
    }

    pub fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        Ok(self.exchange(path, HttpRequest::Get)?.0)
    }

    pub fn get_with_header<T: DeserializeOwned>(&self, path: &str, name: &str) -> Result<(T, Option<String>)> {
        let (value, answer) = self.exchange(path, HttpRequest::Get)?;
        Ok((value, answer.header(name).map(str::to_owned)))
    }

    pub fn query<T: DeserializeOwned>(&self, path: &str, body: &Value) -> Result<T> {
        Ok(self.exchange(path, HttpRequest::Query(body))?.0)
    }

    /// POSTs `body`. The request is sent again only after an answer which says that nothing was done.
    pub fn create<T: DeserializeOwned>(&self, path: &str, body: &Value) -> Result<T> {
        Ok(self.exchange(path, HttpRequest::Write(&Method::POST, body))?.0)
    }

    /// As [`Self::create`], for a write whose answer is not needed.
    pub fn write(&self, method: Method, path: &str, body: &Value) -> Result<()> {
        self.exchange::<Value>(path, HttpRequest::Write(&method, body)).map(drop)
    }

    pub fn upload(&self, path: &str, name: &str, bytes: &[u8]) -> Result<Value> {
        Ok(self.exchange(path, HttpRequest::Upload(name, bytes))?.0)
    }

    pub fn download(&self, url: &str) -> Result<Vec<u8>> {
        Ok(self.answer(&self.own_url(url)?, HttpRequest::Download)?.body)
    }

    /// Every page of a list whose `Link` header names the next one.
    pub fn linked_pages(&self, path: &str) -> Result<Vec<Value>> {
        all_pages(|next: Option<String>| {
            let (page, answer) = self.exchange_at(&self.own_url(next.as_deref().unwrap_or(path))?, HttpRequest::Get)?;
            let links = answer.headers.get_all("link").iter().filter_map(|value| value.to_str().ok());
            let mut links = links.flat_map(|value| value.split('<')).filter_map(|link| link.split_once('>'));
            Ok((page, links.find(|(_, rest)| rest.contains("rel=\"next\"")).map(|(url, _)| url.to_owned())))
        })
    }

    /// A path below the API's root, or an address that the server gave. The token follows none to another origin.
    fn own_url(&self, url: &str) -> Result<String> {
        match url.strip_prefix(&self.base.origin()) {
            Some(path) if path.starts_with('/') => Ok(url.into()),
            None if url.starts_with('/') => Ok(format!("{}{url}", self.base)),
            _ => {
                let (name, other) = (self.service.name, quoted(&shown(url, self.token()?)));
                let hint = "if the server has moved, use its new address";
                Err(Problem::new(format!("{name} points to {other}, where its token does not go")).hint(hint).into())
            }
        }
    }

    fn exchange<T: DeserializeOwned>(&self, path: &str, request: HttpRequest) -> Result<(T, HttpResponse)> {
        self.exchange_at(&format!("{}{path}", self.base), request)
    }

    fn exchange_at<T: DeserializeOwned>(&self, url: &str, request: HttpRequest) -> Result<(T, HttpResponse)> {
        let (token, answer) = (self.token()?, self.answer(url, request)?);
        match serde_json::from_slice(if answer.body.is_empty() && request.writes() { b"null" } else { &answer.body }) {
            Ok(value) => Ok((value, answer)),
            Err(error) => {
                let why = quoted(&token.redacted(&error.to_string()));
                let message = format!("the answer of {} is not {}'s: {why}", shown(url, token), self.service.name);
                let hint = "check the address, and that no login page or proxy stands before the server";
                Err(Problem::new(message).hint(if request.writes() { UNSURE } else { hint }).into())
            }
        }
    }

    fn answer(&self, url: &str, request: HttpRequest) -> Result<HttpResponse> {
        let (token, creates) = (self.token()?, request.writes());
        let (mut url, mut waited) = (url.to_owned(), Duration::ZERO);
        let mut tries = 0;
        let answer = loop {
            tries += 1;
            let answer = self.send(&url, request, token).map_err(|failure| self.unreachable(failure, creates))?;
            let (why, wait) = match answer.status {
                200 if matches!(request, HttpRequest::Download) => return Ok(answer),
                _ if tries == MAX_TRIES => break answer,
                _ if answer.is_rate_limit() => {
                    ("limits the rate", answer.wait(Timestamp::now()).unwrap_or(self.backoff * (1 << (tries - 1))))
                }
                502..=504 if !creates && tries < MAX_TRIES_WHEN_DOWN => {
                    ("is unavailable", answer.wait(Timestamp::now()).unwrap_or(Duration::from_secs(tries.into())))
                }
                _ => match self.redirect(&answer, request) {
                    Some(target) => {
                        url = target;
                        continue;
                    }
                    None => break answer,
                },
            };
            waited = waited.saturating_add(wait);
            if waited > MAX_TOTAL_WAIT {
                break answer;
            }
            (self.tell)(&format!("{} {why}; waiting {} s.", self.service.name, wait.as_secs()));
            std::thread::sleep(wait);
        };
        if !(200..300).contains(&answer.status) || answer.is_rate_limit() || answer.graphql_error().is_some() {
            return Err(self.refusal(&url, &answer, token, creates).into());
        }
        Ok(answer)
    }

    fn send(&self, url: &str, request: HttpRequest, token: &Token) -> Result<HttpResponse, http::Failure> {
        let head = ureq::http::Request::builder()
            .uri(url)
            .header("Accept", if matches!(request, HttpRequest::Download) { "*/*" } else { "application/json" })
            .header("Authorization", token.authorization());
        let head = self.headers.iter().fold(head, |head, (name, value)| head.header(*name, value));
        let json = |head: ureq::http::request::Builder, body: &Value| {
            head.header("Content-Type", "application/json").body(body.to_string().into_bytes())
        };
        let mut response = match request {
            HttpRequest::Get | HttpRequest::Download => self.http.run(head.body(()).map_err(ureq::Error::Http)?),
            HttpRequest::Query(body) => self.http.run(json(head.method("POST"), body).map_err(ureq::Error::Http)?),
            HttpRequest::Write(method, body) => {
                self.http.run(json(head.method(method), body).map_err(ureq::Error::Http)?)
            }
            HttpRequest::Upload(name, bytes) => {
                let (content_type, form) = form(name, bytes);
                // Jira takes no upload without its own header.
                let head =
                    head.method("POST").header("Content-Type", content_type).header("X-Atlassian-Token", "no-check");
                self.http.run(head.body(form).map_err(ureq::Error::Http)?)
            }
        }?;
        let body = response.body_mut().with_config().limit(MAX_ANSWER_BYTES).read_to_vec()?;
        Ok(HttpResponse { status: response.status().as_u16(), headers: response.headers().clone(), body })
    }

    /// Where to ask next, as for a renamed repository. It is never another origin.
    fn redirect(&self, answer: &HttpResponse, request: HttpRequest) -> Option<String> {
        let (location, origin) = (answer.header("location")?, self.base.origin());
        let path = location.strip_prefix(&origin).unwrap_or(location);
        let keeps_method =
            matches!((answer.status, request), (307 | 308, _) | (301..=303, HttpRequest::Get | HttpRequest::Download));
        (keeps_method && path.starts_with('/') && !path.starts_with("//")).then(|| origin + path)
    }

    fn unreachable(&self, failure: http::Failure, creates: bool) -> Problem {
        let error = match failure {
            http::Failure::Unsent(problem) => return problem,
            http::Failure::Other(error) => error,
        };
        let origin = self.base.origin();
        let message = match error {
            ureq::Error::Timeout(_) => format!("{origin} did not answer within {} s", REQUEST_LIMIT.as_secs()),
            ureq::Error::BodyExceedsLimit(_) => format!("{origin} sent more than {} MiB", MAX_ANSWER_BYTES >> 20),
            error => format!("the request to {origin} failed: {error}"),
        };
        let hint = format!("{}, then run the command again", http::advice(&origin.parse().unwrap_or_default()));
        Problem::new(message).hint(if creates { UNSURE } else { &hint })
    }

    fn refusal(&self, url: &str, answer: &HttpResponse, token: &Token, creates: bool) -> Problem {
        let (source, needs) = (&token.source, self.service.needs);
        let mut said = answer.words();
        let hint = match (answer.status, answer.graphql_error().as_deref()) {
            _ if answer.is_rate_limit() => match answer.wait(Timestamp::now()).filter(|wait| !wait.is_zero()) {
                Some(wait) => {
                    format!("the rate limit lifts in {} min; run the command again then", wait.as_secs().div_ceil(60))
                }
                None => "the rate limit has not lifted; run the command again later".into(),
            },
            (300..=399, _) => {
                said = format!(
                    "it points to {}",
                    answer.header("location").and_then(|to| to.split('?').next()).unwrap_or("nowhere")
                );
                "the token does not follow; if the project has moved, use its new address".into()
            }
            (401, _) => {
                format!("{source} is wrong or has expired; {}", source.renewal(&format!("a token with {needs}")))
            }
            (403, _) | (_, Some("FORBIDDEN" | "INSUFFICIENT_SCOPES")) => format!("{source} needs {needs}"),
            (404, _) | (_, Some("NOT_FOUND")) => {
                format!("check the address or the key, and that {source} may see the project")
            }
            (500.., _) if creates => UNSURE.into(),
            (500.., _) => "run the command again later".into(),
            _ => "fix what the server names, then run the command again".into(),
        };
        let said = if said.is_empty() { said } else { format!(": {}", quoted(&token.redacted(&said))) };
        let status = if answer.status == 200 { "an error".into() } else { answer.status.to_string() };
        Problem::new(format!("{} answered {status} for {}{said}", self.service.name, shown(url, token))).hint(hint)
    }
}

impl HttpRequest<'_> {
    fn writes(self) -> bool {
        matches!(self, Self::Write(..) | Self::Upload(..))
    }
}

/// A form with one file, and its content type. No file holds its own hash, which makes that a safe boundary.
fn form(name: &str, bytes: &[u8]) -> (String, Vec<u8>) {
    let (boundary, name) = (hash::short(bytes), name.replace(|c: char| c.is_control() || "\"\\".contains(c), "_"));
    let head = format!(
        "--{boundary}\r\nContent-Disposition: form-data; name=\"file\"; filename=\"{name}\"\r\n\
         Content-Type: application/octet-stream\r\n\r\n"
    );
    let form = [head.as_bytes(), bytes, format!("\r\n--{boundary}--\r\n").as_bytes()].concat();
    (format!("multipart/form-data; boundary={boundary}"), form)
}

fn shown(url: &str, token: &Token) -> String {
    token.redacted(url.split('?').next().unwrap_or(url))
}

/// A server's words, fit for a terminal.
fn quoted(said: &str) -> String {
    text::clip(&text::one_line(&said.replace(char::is_control, " ")), 400).into_owned()
}

impl HttpResponse {
    fn header(&self, name: &str) -> Option<&str> {
        Some(self.headers.get(name)?.to_str().ok()?.trim()).filter(|value| !value.is_empty())
    }

    fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    /// The type of the first error. GraphQL fails with status 200.
    fn graphql_error(&self) -> Option<String> {
        Some(self.json().get("errors")?.get(0)?["type"].as_str().unwrap_or_default().into())
    }

    fn is_spent(&self) -> bool {
        ["x-ratelimit-remaining", "ratelimit-remaining"].iter().any(|name| self.header(name) == Some("0"))
    }

    /// Whether the request hit a rate limit. GitHub also says so with 403, and through GraphQL with 200.
    fn is_rate_limit(&self) -> bool {
        self.status == 429 || matches!(self.status, 200 | 403) && self.words().to_lowercase().contains("rate limit")
    }

    fn wait(&self, now: Timestamp) -> Option<Duration> {
        let until =
            |moment: Timestamp| Duration::from_secs((moment.as_second() - now.as_second()).max(1).unsigned_abs());
        if let Some(after) = self.header("retry-after") {
            let date = || Some(until(jiff::fmt::rfc2822::parse(after).ok()?.timestamp()));
            return after.parse().ok().map(Duration::from_secs).or_else(date);
        }
        let reset = self.header("x-ratelimit-reset").or(self.header("ratelimit-reset")).filter(|_| self.is_spent())?;
        reset.parse().ok().and_then(|second| Timestamp::from_second(second).ok()).or(reset.parse().ok()).map(until)
    }

    /// The messages in any of the services' forms of an error.
    fn words(&self) -> String {
        fn gather(value: &Value) -> Vec<String> {
            match value {
                Value::String(words) => vec![words.clone()],
                Value::Array(items) => items.iter().flat_map(gather).collect(),
                Value::Object(fields) if fields.contains_key("message") => gather(&fields["message"]),
                Value::Object(fields) => {
                    fields.iter().map(|(name, value)| format!("{name}: {}", gather(value).join(", "))).collect()
                }
                _ => Vec::new(),
            }
        }
        let json = self.json();
        let keys = ["message", "error", "error_description", "errorMessages", "errors"];
        keys.iter().flat_map(|key| gather(&json[key])).join("; ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wait_is_read_from_each_services_headers() {
        let now = Timestamp::from_second(1_800_000_000).unwrap();
        let cases: [(&[(&str, &str)], _); 7] = [
            (&[("retry-after", "7"), ("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", "1800000030")], Some(7)),
            (&[("retry-after", "Fri, 15 Jan 2027 08:00:09 GMT")], Some(9)),
            (&[("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", "1800000030")], Some(30)),
            (&[("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", "2027-01-15T08:01Z")], Some(60)),
            (&[("ratelimit-remaining", "0"), ("ratelimit-reset", "1700000000")], Some(1)),
            (&[("x-ratelimit-remaining", "12"), ("x-ratelimit-reset", "1800000030")], None),
            (&[("retry-after", "soon")], None),
        ];
        for (headers, seconds) in cases {
            let headers = headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
            let answer = HttpResponse { status: 429, headers, body: Vec::new() };
            assert_eq!(answer.wait(now), seconds.map(Duration::from_secs), "{:?}", answer.headers);
        }
    }

    #[test]
    fn a_list_without_end_is_refused() {
        let error = all_pages(|_| Ok((vec![1], Some(())))).unwrap_err();
        assert!(error.to_string().contains("past 200 pages"));
    }
}
