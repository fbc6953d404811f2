//! Tickets as each tracker serves them. All four share one state, in which `State::issues` are numbered from 1.

use serde_json::{Value, json};

use super::{Answer, Request, Service, State, page};

#[derive(Clone, Default)]
pub struct Issue {
    pub title: String,
    pub body: String,
    pub assignee: String,
    pub is_closed: bool,
    pub labels: Vec<String>,
    pub comments: Vec<String>,
    /// Each name, with a content that is a JSON string.
    pub files: Vec<(String, String)>,
    pub links: Vec<usize>,
    pub minutes: Vec<u64>,
}

const SECRET: &str = "0123456789abcdef0123456789abcdef";

fn now() -> String {
    jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%S.000+0000").to_string()
}

fn number(key: &str) -> usize {
    key.rsplit('-').next().unwrap().parse().unwrap_or(0)
}

/// With the token's user as its author.
fn mine(mut record: Value) -> Value {
    for (field, name) in
        [("author", "displayName"), ("author", "username"), ("createdBy", "display"), ("user", "login")]
    {
        record[field][name] = "5".into();
    }
    record
}

fn ok(body: Value) -> Option<Answer> {
    Some(Answer::new(200, body))
}

/// `None` for a request that is not about tickets. The caller has checked the token.
pub fn answer(service: Service, request: &Request, state: &mut State) -> Option<Answer> {
    let roots = [
        "/rest/api/2/",
        "/rest/agile/1.0/",
        "/v2/",
        "/api/v3/repos/acme/shop/",
        "/api/v4/projects/acme%2Fshop/",
        "/api/v3/",
        "/api/v4/",
    ];
    let path = roots.iter().find_map(|root| request.path.strip_prefix(root))?;
    let path: Vec<_> = path.split('/').filter(|part| !part.is_empty()).collect();
    let server = Server { service, request };
    let named = |name: &str| json!({"id": 7, "number": 7, "name": name, "title": name, "state": "active"});
    match (request.method, &path[..]) {
        ("GET", ["myself" | "user"]) => ok(
            json!({"id": 5, "login": "5", "name": "5", "accountId": "5", "username": "5", "display": "5", "displayName": "5"}),
        ),
        ("GET", ["board" | "boards"]) => server.list("values", vec![named("Shop")]),
        ("GET", ["board", "7", "sprint"] | ["boards", "7", "sprints"] | ["milestones"]) => {
            server.list("values", vec![named("May")])
        }
        ("GET", ["milestones", "7"]) => ok(named("May")),
        ("GET", ["issues"] | ["search", ..]) | ("POST", ["issues", "_search"]) => server.search(state),
        ("POST", ["issue" | "issues"]) => {
            state.issues.push(Issue::default());
            server.edit(state.issues.last_mut()?);
            Some(Answer::new(201, server.issue(state.issues.len(), state.issues.last()?)))
        }
        ("POST", ["issueLink"]) => {
            let [from, to] = ["/inwardIssue/key", "/outwardIssue/key"].map(|key| number(&request.text(key)));
            state.issues[from - 1].links.push(to);
            Some(Answer::new(201, Value::Null))
        }
        ("POST", ["uploads"]) => {
            let (name, _) = server.upload(&mut state.issues[0]);
            Some(Answer::new(201, json!({"markdown": format!("[{name}](/uploads/{SECRET}/{name})")})))
        }
        ("GET", ["attachment", "content", at] | ["files", at]) => {
            ok(state.issues[0].files[number(at)].1.parse().ok()?)
        }
        ("GET", ["uploads", SECRET, name]) => {
            ok(state.issues[0].files.iter().find(|it| it.0 == *name)?.1.parse().ok()?)
        }
        (_, ["issue" | "issues", key, rest @ ..]) => match state.issues.get_mut(number(key).wrapping_sub(1)) {
            Some(issue) => server.below_issue(number(key), issue, rest),
            None => Some(Answer::new(404, json!({"errorMessages": ["Issue does not exist."]}))),
        },
        _ => None,
    }
}

struct Server<'a> {
    service: Service,
    request: &'a Request<'a>,
}

impl Server<'_> {
    fn is_jira(&self) -> bool {
        matches!(self.service, Service::JiraCloud | Service::JiraDataCenter)
    }

    /// The first of these fields that the request's body has.
    fn field(&self, pointers: &[&str]) -> Option<String> {
        let value = pointers.iter().find_map(|pointer| self.request.body.pointer(pointer))?;
        Some(value.as_str().map_or_else(|| value.to_string(), Into::into))
    }

    fn list(&self, field: &str, all: Vec<Value>) -> Option<Answer> {
        let (start, total) = (self.request.parameter("startAt").parse().unwrap_or(0), all.len());
        let (items, next) = page(all, start);
        let link =
            next.map(|next| format!("<{}{}?startAt={next}>; rel=\"next\"", self.request.site, self.request.path));
        match link {
            _ if self.is_jira() => ok(json!({field: items, "total": total})),
            Some(link) => Some(Answer::new(200, items.into()).header("Link", link)),
            None => ok(items.into()),
        }
    }

    /// It tells labels apart, and finds everything for any other query.
    fn search(&self, state: &State) -> Option<Answer> {
        let query = format!("{:?} {}", self.request.query, self.request.body);
        let by_label = ["labels", "Tags"].iter().any(|word| query.contains(word));
        let found =
            state.issues.iter().zip(1..).filter(|(it, _)| !by_label || it.labels.iter().any(|it| query.contains(it)));
        let found: Vec<_> = found.map(|(issue, at)| self.issue(at, issue)).collect();
        match self.request.path {
            _ if self.is_jira() => ok(json!({"issues": found})),
            "/api/v3/search/issues" => ok(json!({"items": found})),
            _ => ok(found.into()),
        }
    }

    fn edit(&self, issue: &mut Issue) {
        let assignee =
            ["/fields/assignee/accountId", "/fields/assignee/name", "/assignee", "/assignees/0", "/assignee_ids/0"];
        for (pointers, field) in [
            (&["/fields/summary", "/summary", "/title"][..], &mut issue.title),
            (&["/fields/description", "/description", "/body"], &mut issue.body),
            (&assignee, &mut issue.assignee),
        ] {
            *field = self.field(pointers).unwrap_or(field.clone());
        }
        issue
            .labels
            .extend(self.field(&["/fields/labels/0", "/tags/0", "/labels/0", "/labels"]).filter(|it| it != "[]"));
        issue.is_closed |= self.field(&["/state", "/state_event"]).is_some_and(|state| state.starts_with("close"));
    }

    fn upload(&self, issue: &mut Issue) -> (String, String) {
        let (head, rest) = self.request.raw.split_once("\r\n\r\n").unwrap();
        let name = head.split("filename=\"").nth(1).unwrap().split('"').next().unwrap();
        issue.files.push((name.into(), rest.rsplit_once("\r\n--").unwrap().0.into()));
        issue.files[issue.files.len() - 1].clone()
    }

    fn files(&self, issue: &Issue) -> Vec<Value> {
        let root = if self.is_jira() { "rest/api/2" } else { "v2" };
        let file = |(at, (name, _)): (usize, &(String, _))| json!({"id": at.to_string(), "name": name, "filename": name, "content": format!("{}/{root}/files/{at}", self.request.site)});
        issue.files.iter().enumerate().map(file).collect()
    }

    fn issue(&self, at: usize, issue: &Issue) -> Value {
        let (key, Issue { title, body, assignee, .. }) = (format!("SHOP-{at}"), issue);
        let status = |open| if issue.is_closed { "closed" } else { open };
        let link = |other| json!({"type": {"outward": "blocks"}, "outwardIssue": {"key": format!("SHOP-{other}")}});
        match self.service {
            Service::Yandex => json!({
                "key": key, "summary": title, "description": body, "status": {"display": status("open")},
                "assignee": {"display": assignee}, "createdAt": now(),
            }),
            Service::Github => json!({
                "number": at, "title": title, "body": body, "state": status("open"), "assignee": {"login": assignee},
                "created_at": now(),
            }),
            Service::Gitlab => json!({
                "iid": at, "title": title, "description": body, "state": status("opened"),
                "assignees": [{"username": assignee}], "created_at": now(),
            }),
            _ => json!({"key": key, "fields": {
                "summary": title, "description": body, "status": {"name": status("open")}, "created": now(),
                "assignee": {"displayName": assignee}, "attachment": self.files(issue),
                "issuelinks": issue.links.iter().map(link).collect::<Vec<_>>(),
            }}),
        }
    }

    fn below_issue(&self, at: usize, issue: &mut Issue, path: &[&str]) -> Option<Answer> {
        match (self.request.method, path) {
            ("GET", []) => return ok(self.issue(at, issue)),
            ("GET", ["comment" | "comments" | "notes"]) => {
                let field = if self.service == Service::Yandex { "text" } else { "body" };
                let spent = issue.minutes.iter().filter(|_| self.service == Service::Gitlab);
                let spent = spent.map(|it| mine(json!({"system": true, "body": format!("added {it}m of time spent")})));
                return self.list(
                    "comments",
                    issue.comments.iter().map(|text| mine(json!({field: text}))).chain(spent).collect(),
                );
            }
            ("GET", ["transitions"]) => {
                let close = json!({"id": "close", "name": "Done", "display": "Done", "to": {"name": "closed", "display": "closed"}});
                return self.list("transitions", vec![close]);
            }
            ("GET", ["links"]) => {
                let link = |other| json!({"iid": other, "object": {"key": format!("SHOP-{other}")}});
                return self.list("", issue.links.iter().map(link).collect());
            }
            ("GET", ["attachments"]) => return self.list("", self.files(issue)),
            ("GET", ["worklog"]) => {
                let worklog =
                    |minutes| mine(json!({"timeSpentSeconds": minutes * 60, "duration": format!("PT{minutes}M")}));
                return self.list("worklogs", issue.minutes.iter().map(worklog).collect());
            }
            ("PUT" | "PATCH", []) => self.edit(issue),
            ("POST", ["comment" | "comments" | "notes"]) => issue.comments.push(self.field(&["/body", "/text"])?),
            ("POST", ["transitions"] | ["transitions", "close", "_execute"]) => issue.is_closed = true,
            ("POST", ["links"]) => issue.links.push(number(&self.field(&["/issue", "/target_issue_iid"])?)),
            ("POST", ["attachments"]) => drop(self.upload(issue)),
            ("POST", ["worklog" | "add_spent_time"]) => {
                let seconds = self.request.body["timeSpentSeconds"].as_u64();
                let of_duration =
                    || Some(self.field(&["/duration"])?.parse::<jiff::SignedDuration>().ok()?.as_secs() as u64);
                issue.minutes.push(seconds.or_else(of_duration)? / 60);
            }
            _ => return None,
        }
        Some(Answer::new(201, json!({})))
    }
}
