//! Jira Cloud and Data Center, through version 2 of the REST API, which both have.

use std::cell::OnceCell;

use ureq::http::Method;

use super::markup::{from_wiki, verbatim};
use super::*;
use crate::access::JIRA;
use crate::address::encoded;
use crate::client::all_pages;

const API: &str = "/rest/api/2";
const AGILE: &str = "/rest/agile/1.0";
const HEADING_FIELDS: &str = "summary,status,assignee,created,updated";

pub struct Jira {
    client: Client,
    settings: Settings,
    /// The token's user, and whether the site is Jira Cloud.
    session: OnceCell<(Value, bool)>,
}

impl Jira {
    pub fn new(settings: &Settings, env: Env, tell: Box<dyn Fn(&str)>) -> Result<Self> {
        let client = client(&JIRA, settings.url.as_deref().ok_or_else(|| missing("url"))?, env, tell)?;
        Ok(Self { client, settings: settings.clone(), session: OnceCell::new() })
    }

    /// This comes before any reading, since with a bad token Jira answers as to a stranger, and finds nothing.
    fn session(&self) -> Result<&(Value, bool)> {
        if let Some(known) = self.session.get() {
            return Ok(known);
        }
        let me = self.client.get(&format!("{API}/myself"))?;
        let server: Value = self.client.get(&format!("{API}/serverInfo"))?;
        Ok(self.session.get_or_init(|| (me, server["deploymentType"] == "Cloud")))
    }

    fn get(&self, path: &str) -> Result<Value> {
        self.session()?;
        self.client.get(path)
    }

    /// `path` must end so that a parameter can follow.
    fn list(&self, path: &str, field: &str) -> Result<Vec<Value>> {
        all_pages(|start: Option<u64>| {
            let page = self.get(&format!("{path}startAt={}", start.unwrap_or(0)))?;
            let found: Vec<_> = items(&page[field]).cloned().collect();
            let next = start.unwrap_or(0) + found.len() as u64;
            let goes_on = page["isLast"].as_bool().map_or(page["total"].as_u64() > Some(next), |is_last| !is_last);
            let next = (goes_on && !found.is_empty()).then_some(next);
            Ok((found, next))
        })
    }

    fn heading(&self, issue: &Value) -> Heading {
        let (key, fields) = (string(&issue["key"]), &issue["fields"]);
        Heading {
            url: format!("{}/browse/{key}", self.client.base),
            key,
            title: string(&fields["summary"]),
            status: string(&fields["status"]["name"]),
            assignee: optional(&fields["assignee"]["displayName"]),
            created: time(&fields["created"]),
            updated: time(&fields["updated"]),
        }
    }

    fn project(&self) -> Result<&str> {
        Ok(self.settings.project.as_deref().ok_or_else(|| missing("project"))?)
    }

    fn user(&self, login: &str) -> Result<Value> {
        let (me, is_cloud) = self.session()?;
        let field = if *is_cloud { "accountId" } else { "name" };
        Ok(json!({field: if login == "me" { me[field].clone() } else { login.into() }}))
    }

    fn post(&self, path: &str, body: Value) -> Result<()> {
        self.client.write(Method::POST, &format!("{API}/{path}"), &body)
    }
}

fn issue(key: &str) -> String {
    format!("issue/{}", encoded(key))
}

fn period(of: &Value) -> Period {
    Period { id: string(&of["id"]), name: string(&of["name"]), status: optional(&of["state"]) }
}

impl Api for Jira {
    fn client(&self) -> &Client {
        &self.client
    }

    fn me(&self) -> Result<String> {
        Ok(string(&self.session()?.0["displayName"]))
    }

    fn key(&self, word: &str) -> Option<String> {
        lettered_key(word, &[&self.client.base.host])
    }

    fn ticket(&self, key: &str) -> Result<Ticket> {
        let found = self.get(&format!("{API}/{}?expand=names", issue(key)))?;
        let (fields, is_cloud) = (&found["fields"], self.session()?.1);
        let link = |relation: String, other: &Value| {
            Some(Link { relation, key: optional(&other["key"])?, title: string(&other["fields"]["summary"]) })
        };
        let linked = items(&fields["issuelinks"]).filter_map(|it| {
            link(string(&it["type"]["outward"]), &it["outwardIssue"])
                .or(link(string(&it["type"]["inward"]), &it["inwardIssue"]))
        });
        let subtasks = items(&fields["subtasks"]).filter_map(|it| link("has the subtask".into(), it));
        // Jira Cloud would redirect to a host that gets no token.
        let attachment = |it: &Value| {
            let direct = format!("{API}/attachment/content/{}?redirect=false", encoded(&string(&it["id"])));
            Attachment {
                name: string(&it["filename"]),
                url: if is_cloud { direct } else { string(&it["content"]) },
                file: None,
            }
        };
        // Many sites keep the acceptance criteria in a field of their own.
        let is_criteria = |name: &Value| !markup::acceptance_criteria(&format!("{}: x", string(name))).is_empty();
        let own_fields = found["names"].as_object().into_iter().flatten().filter(|(_, name)| is_criteria(name));
        let sections = own_fields
            .filter_map(|(id, name)| Some(format!("\n\n## {}\n{}", string(name), from_wiki(fields[id].as_str()?))));
        Ok(Ticket {
            heading: self.heading(&found),
            reporter: optional(&fields["reporter"]["displayName"]),
            labels: items(&fields["labels"]).map(string).collect(),
            description: from_wiki(&string(&fields["description"])) + &sections.collect::<String>(),
            links: link("is part of".into(), &fields["parent"]).into_iter().chain(subtasks).chain(linked).collect(),
            attachments: items(&fields["attachment"]).map(attachment).collect(),
            ..Ticket::default()
        })
    }

    fn comments(&self, key: &str) -> Result<Vec<Comment>> {
        let comment = |it: &Value| Comment {
            author: string(&it["author"]["displayName"]),
            created: time(&it["created"]),
            text: from_wiki(&string(&it["body"])),
        };
        Ok(self.list(&format!("{API}/{}/comment?", issue(key)), "comments")?.iter().map(comment).collect())
    }

    fn search(&self, search: Search, limit: usize) -> Result<Vec<Heading>> {
        let within =
            self.settings.project.as_ref().map(|it| format!("project = {} AND ", literal(it))).unwrap_or_default();
        let jql = match search {
            Search::Text(text) => {
                format!("{within}text ~ {} ORDER BY updated DESC", literal(&plain_words(text).join(" ").to_lowercase()))
            }
            Search::Query(jql) => jql.into(),
            Search::Mine => format!("{within}assignee = currentUser() ORDER BY updated DESC"),
            Search::Newest => format!("project = {} ORDER BY created DESC", literal(self.project()?)),
            Search::Label(label) => format!("{within}labels = {} ORDER BY created ASC", literal(label)),
            Search::Sprint(id) => format!("sprint = {id} ORDER BY status ASC"),
        };
        let path = if self.session()?.1 { "search/jql" } else { "search" };
        let found =
            self.get(&format!("{API}/{path}?maxResults={limit}&fields={HEADING_FIELDS}&jql={}", encoded(&jql)))?;
        Ok(items(&found["issues"]).map(|it| self.heading(it)).collect())
    }

    fn create(&self, ticket: &NewTicket) -> Result<String> {
        let fields = given([
            ("project", Some(json!({"key": self.project()?}))),
            ("issuetype", Some(json!({"name": self.settings.issue_type.as_deref().unwrap_or("Task")}))),
            ("summary", Some(ticket.title.into())),
            ("description", (!ticket.description.is_empty()).then(|| verbatim(ticket.description).into())),
            ("labels", ticket.label.map(|label| json!([label]))),
        ]);
        Ok(string(&self.client.create::<Value>(&format!("{API}/issue"), &json!({"fields": fields}))?["key"]))
    }

    fn edit(&self, key: &str, edit: &Edit) -> Result<()> {
        self.session()?;
        let fields = given([
            ("summary", edit.title.map(Into::into)),
            ("description", edit.description.map(|text| verbatim(text).into())),
            ("assignee", edit.assignee.map(|login| self.user(login)).transpose()?),
        ]);
        self.client.write(Method::PUT, &format!("{API}/{}", issue(key)), &json!({"fields": fields}))
    }

    fn comment(&self, key: &str, text: &str) -> Result<()> {
        self.post(&format!("{}/comment", issue(key)), json!({"body": verbatim(text)}))
    }

    fn transitions(&self, ticket: &Heading) -> Result<Vec<Transition>> {
        let found = self.get(&format!("{API}/{}/transitions", issue(&ticket.key)))?;
        let transition =
            |it: &Value| Transition { id: string(&it["id"]), name: string(&it["name"]), to: string(&it["to"]["name"]) };
        Ok(items(&found["transitions"]).map(transition).collect())
    }

    fn transit(&self, key: &str, id: &str) -> Result<()> {
        self.post(&format!("{}/transitions", issue(key)), json!({"transition": {"id": id}}))
    }

    fn link(&self, key: &str, relation: Relation, other: &str) -> Result<()> {
        // Whatever the names suggest, it is the inward issue that blocks or duplicates.
        let (name, inward, outward) = match relation {
            Relation::Relates => ("Relates", key, other),
            Relation::Blocks => ("Blocks", key, other),
            Relation::BlockedBy => ("Blocks", other, key),
            Relation::Duplicates => ("Duplicate", key, other),
        };
        self.post(
            "issueLink",
            json!({"type": {"name": name}, "inwardIssue": {"key": inward}, "outwardIssue": {"key": outward}}),
        )
    }

    fn worklogs(&self, key: &str) -> Result<Vec<Worklog>> {
        let worklog = |it: &Value| Worklog {
            author: string(&it["author"]["displayName"]),
            seconds: it["timeSpentSeconds"].as_i64().unwrap_or(0),
            created: time(&it["created"]),
            note: Some(from_wiki(&string(&it["comment"]))),
        };
        Ok(self.list(&format!("{API}/{}/worklog?", issue(key)), "worklogs")?.iter().map(worklog).collect())
    }

    fn log(&self, key: &str, seconds: i64, note: &str) -> Result<()> {
        let body = given([
            ("started", Some(started(seconds).into())),
            ("timeSpentSeconds", Some(seconds.into())),
            ("comment", (!note.is_empty()).then(|| verbatim(note).into())),
        ]);
        self.post(&format!("{}/worklog", issue(key)), body)
    }

    fn attach(&self, key: &str, name: &str, bytes: &[u8]) -> Result<()> {
        self.client.upload(&format!("{API}/{}/attachments", issue(key)), name, bytes).map(drop)
    }

    fn boards(&self) -> Result<Vec<Period>> {
        let of_project = self.settings.project.as_ref().map(|it| format!("projectKeyOrId={}&", encoded(it)));
        Ok(self
            .list(&format!("{AGILE}/board?{}", of_project.unwrap_or_default()), "values")?
            .iter()
            .map(period)
            .collect())
    }

    fn sprints(&self, board: Option<u64>) -> Result<Vec<Period>> {
        let path = |board| format!("{AGILE}/board/{board}/sprint?state=active,future&");
        Ok(board.map(|board| self.list(&path(board), "values")).transpose()?.iter().flatten().map(period).collect())
    }
}
