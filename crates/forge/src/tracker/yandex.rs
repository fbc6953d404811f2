//! Yandex Tracker, through version 2 of its API, which its official client uses.

use gatewalk_sys::hash;
use ureq::http::Method;

use super::*;
use crate::access::YANDEX;
use crate::address::encoded;

const ORGANISATIONS: [(&str, &str); 2] =
    [("YANDEX_TRACKER_CLOUD_ORG_ID", "X-Cloud-Org-ID"), ("YANDEX_TRACKER_ORG_ID", "X-Org-ID")];

pub struct Yandex {
    client: Client,
    settings: Settings,
}

impl Yandex {
    pub fn new(settings: &Settings, env: Env, tell: Box<dyn Fn(&str)>) -> Result<Self> {
        let mut client =
            client(&YANDEX, settings.url.as_deref().unwrap_or("https://api.tracker.yandex.net"), env, tell)?;
        client.token()?;
        let header = ORGANISATIONS.into_iter().find_map(|(variable, header)| Some((header, env(variable)?)));
        client.headers.push(header.ok_or_else(|| {
            Problem::new("Yandex Tracker needs to know the organisation")
                .hint("set YANDEX_TRACKER_ORG_ID, or YANDEX_TRACKER_CLOUD_ORG_ID for one in Yandex Cloud")
        })?);
        Ok(Self { client, settings: settings.clone() })
    }

    fn list(&self, key: &str, what: &str) -> Result<Vec<Value>> {
        self.client.linked_pages(&format!("{}/{what}", issue(key)))
    }

    fn post(&self, key: &str, what: &str, body: Value) -> Result<()> {
        self.client.write(Method::POST, &format!("{}/{what}", issue(key)), &body)
    }

    fn queue(&self) -> Result<&str> {
        Ok(self.settings.project.as_deref().ok_or_else(|| missing("project"))?)
    }
}

fn issue(key: &str) -> String {
    format!("/v2/issues/{}", encoded(key))
}

fn heading(issue: &Value) -> Heading {
    let key = string(&issue["key"]);
    Heading {
        url: format!("https://tracker.yandex.ru/{key}"),
        key,
        title: string(&issue["summary"]),
        status: string(&issue["status"]["display"]),
        assignee: optional(&issue["assignee"]["display"]),
        created: time(&issue["createdAt"]),
        updated: time(&issue["updatedAt"]),
    }
}

fn period(of: &Value) -> Period {
    Period { id: string(&of["id"]), name: string(&of["name"]), status: optional(&of["status"]) }
}

impl Api for Yandex {
    fn client(&self) -> &Client {
        &self.client
    }

    fn me(&self) -> Result<String> {
        Ok(string(&self.client.get::<Value>("/v2/myself")?["display"]))
    }

    fn key(&self, word: &str) -> Option<String> {
        lettered_key(word, &["tracker.yandex.ru", "tracker.yandex.com"])
    }

    fn ticket(&self, key: &str) -> Result<Ticket> {
        let found: Value = self.client.get(&issue(key))?;
        let item = |it: &Value| ChecklistItem { text: string(&it["text"]), done: it["checked"] == true };
        Ok(Ticket {
            heading: heading(&found),
            reporter: optional(&found["createdBy"]["display"]),
            labels: items(&found["tags"]).map(string).collect(),
            description: string(&found["description"]),
            checklist: items(&found["checklistItems"]).map(item).collect(),
            ..Ticket::default()
        })
    }

    fn with_relations(&self, key: &str) -> Result<Ticket> {
        let ticket = self.ticket(key)?;
        let link = |it: &Value| Link {
            relation: string(&it["type"][string(&it["direction"])]),
            key: string(&it["object"]["key"]),
            title: string(&it["object"]["display"]),
        };
        let attachment = |it: &Value| Attachment { name: string(&it["name"]), url: string(&it["content"]), file: None };
        let links = self.list(key, "links")?.iter().map(link).collect();
        Ok(Ticket { links, attachments: self.list(key, "attachments")?.iter().map(attachment).collect(), ..ticket })
    }

    fn comments(&self, key: &str) -> Result<Vec<Comment>> {
        let comment = |it: &Value| Comment {
            author: string(&it["createdBy"]["display"]),
            created: time(&it["createdAt"]),
            text: string(&it["text"]),
        };
        Ok(self.list(key, "comments")?.iter().map(comment).collect())
    }

    fn search(&self, search: Search, limit: usize) -> Result<Vec<Heading>> {
        let within =
            self.settings.project.as_ref().map(|it| format!("Queue: {} AND ", literal(it))).unwrap_or_default();
        let anywhere = |word| format!("(Summary: {0} OR Description: {0} OR Comment: {0})", literal(word));
        let query = match search {
            Search::Text(text) => {
                format!(
                    "{within}{} \"Sort By\": Updated DESC",
                    plain_words(text).into_iter().map(anywhere).join(" AND ")
                )
            }
            Search::Query(query) => query.into(),
            Search::Mine => format!("{within}Assignee: me() \"Sort By\": Updated DESC"),
            Search::Newest => format!("Queue: {} \"Sort By\": Created DESC", literal(self.queue()?)),
            Search::Label(label) => format!("{within}Tags: {}", literal(label)),
            Search::Sprint(id) => format!("Sprint: {id}"),
        };
        let found: Vec<Value> =
            self.client.query(&format!("/v2/issues/_search?perPage={limit}"), &json!({"query": query}))?;
        Ok(found.iter().map(heading).collect())
    }

    fn create(&self, ticket: &NewTicket) -> Result<String> {
        // With this the tracker itself refuses a twin that its search does not show yet.
        let hour = Timestamp::now().as_second() / RETRY_WINDOW.as_secs();
        let identity = ticket.label.map_or_else(|| format!("{} {hour}", ticket.title), Into::into);
        let body = given([
            ("queue", Some(self.queue()?.into())),
            ("summary", Some(ticket.title.into())),
            ("description", Some(ticket.description.into())),
            ("type", self.settings.issue_type.clone().map(Into::into)),
            ("tags", ticket.label.map(|label| json!([label]))),
            ("unique", Some(hash::short(format!("{} {identity}", self.queue()?)).into())),
        ]);
        let by_identity = || {
            self.client
                .query::<Value>(&format!("/v2/issues/_findByUnique?unique={}", string(&body["unique"])), &json!({}))
        };
        let created = self.client.create::<Value>("/v2/issues/", &body).or_else(|error| match is_unsure(&error) {
            true => Err(error),
            false => by_identity().map_err(|_| error),
        });
        Ok(string(&created?["key"]))
    }

    fn edit(&self, key: &str, edit: &Edit) -> Result<()> {
        let user = |login| match login {
            "me" => self.client.get::<Value>("/v2/myself").map(|me| me["login"].clone()),
            login => Ok(login.into()),
        };
        let body = given([
            ("summary", edit.title.map(Into::into)),
            ("description", edit.description.map(Into::into)),
            ("assignee", edit.assignee.map(user).transpose()?),
        ]);
        self.client.write(Method::PATCH, &issue(key), &body)
    }

    fn comment(&self, key: &str, text: &str) -> Result<()> {
        self.post(key, "comments", json!({"text": text}))
    }

    fn transitions(&self, ticket: &Heading) -> Result<Vec<Transition>> {
        let transition = |it: &Value| Transition {
            id: string(&it["id"]),
            name: string(&it["display"]),
            to: string(&it["to"]["display"]),
        };
        Ok(self.list(&ticket.key, "transitions")?.iter().map(transition).collect())
    }

    fn transit(&self, key: &str, id: &str) -> Result<()> {
        // The usual workflows close no ticket without a resolution.
        let body = if id.starts_with("close") { json!({"resolution": "fixed"}) } else { json!({}) };
        self.post(key, &format!("transitions/{}/_execute", encoded(id)), body)
    }

    fn link(&self, key: &str, relation: Relation, other: &str) -> Result<()> {
        let relationship = match relation {
            Relation::Relates => "relates",
            Relation::Blocks => "is dependent by",
            Relation::BlockedBy => "depends on",
            Relation::Duplicates => "duplicates",
        };
        self.post(key, "links", json!({"relationship": relationship, "issue": other}))
    }

    fn worklogs(&self, key: &str) -> Result<Vec<Worklog>> {
        let worklog = |it: &Value| Worklog {
            author: string(&it["createdBy"]["display"]),
            seconds: markup::seconds(&string(&it["duration"])).unwrap_or(0),
            created: time(&it["createdAt"]),
            note: Some(string(&it["comment"])),
        };
        Ok(self.list(key, "worklog")?.iter().map(worklog).collect())
    }

    fn log(&self, key: &str, seconds: i64, note: &str) -> Result<()> {
        let duration = SignedDuration::from_secs(seconds).to_string();
        self.post(key, "worklog", json!({"start": started(seconds), "duration": duration, "comment": note}))
    }

    fn attach(&self, key: &str, name: &str, bytes: &[u8]) -> Result<()> {
        self.client.upload(&format!("{}/attachments?filename={}", issue(key), encoded(name)), name, bytes).map(drop)
    }

    fn boards(&self) -> Result<Vec<Period>> {
        Ok(self.client.linked_pages("/v2/boards")?.iter().map(period).collect())
    }

    fn sprints(&self, board: Option<u64>) -> Result<Vec<Period>> {
        let all = board.map(|board| self.client.linked_pages(&format!("/v2/boards/{board}/sprints"))).transpose()?;
        Ok(all.iter().flatten().filter(|it| it["archived"] != true).map(period).collect())
    }
}
