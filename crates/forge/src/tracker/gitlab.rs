//! GitLab's issues. Its milestones stand for sprints.

use regex::Regex;
use ureq::http::Method;

use super::*;
use crate::address::encoded;

const PREFIX: &str = "GL-";

pub struct Gitlab(pub Repository);

impl Gitlab {
    fn project(&self) -> String {
        format!("{}/{}", self.0.at.owner, self.0.at.name)
    }

    fn path(&self, below: &str) -> String {
        format!("/api/v4/projects/{}/{below}", encoded(&self.project()))
    }

    fn issue(&self, key: &str, below: &str) -> String {
        self.path(&format!("issues/{}{below}", number(key)))
    }

    /// People's comments, or else GitLab's own notes on what was changed.
    fn notes(&self, key: &str, of_system: bool) -> Result<Vec<Comment>> {
        let comment = |it: &Value| Comment {
            author: string(&it["author"]["username"]),
            created: time(&it["created_at"]),
            text: string(&it["body"]),
        };
        let all = self.client().linked_pages(&self.issue(key, "/notes?sort=asc&per_page=100"))?;
        Ok(all.iter().filter(|it| (it["system"] == true) == of_system).map(comment).collect())
    }

    fn user_id(&self, login: &str) -> Result<Value> {
        let found: Value = match login {
            "me" => self.client().get("/api/v4/user")?,
            login => self.client().get(&format!("/api/v4/users?username={}", encoded(login)))?,
        };
        let id = found.get(0).unwrap_or(&found).get("id");
        Ok(json!([id.ok_or_else(|| Problem::new(format!("GitLab has no user {}", text::code(login))))?]))
    }
}

/// GitLab would run a line such as `/close` as a command.
fn without_quick_actions(text: &str) -> String {
    Regex::new(r"(?im)(^|\r)(\s*)/([a-z_]+(?:\s|$))").expect("it is valid").replace_all(text, r"$1$2\/$3").into()
}

fn heading(issue: &Value) -> Heading {
    Heading {
        key: format!("{PREFIX}{}", string(&issue["iid"])),
        title: string(&issue["title"]),
        status: string(&issue["state"]),
        assignee: optional(&issue["assignees"][0]["username"]),
        created: time(&issue["created_at"]),
        updated: time(&issue["updated_at"]),
        url: string(&issue["web_url"]),
    }
}

impl Api for Gitlab {
    fn client(&self) -> &Client {
        &self.0.client
    }

    fn me(&self) -> Result<String> {
        Ok(string(&self.client().get::<Value>("/api/v4/user")?["username"]))
    }

    fn key(&self, word: &str) -> Option<String> {
        numbered_key(word, PREFIX, &self.0)
    }

    fn ticket(&self, key: &str) -> Result<Ticket> {
        let found: Value = self.client().get(&self.issue(key, ""))?;
        Ok(Ticket {
            heading: heading(&found),
            reporter: optional(&found["author"]["username"]),
            labels: items(&found["labels"]).map(string).collect(),
            description: string(&found["description"]),
            ..Ticket::default()
        })
    }

    fn with_relations(&self, key: &str) -> Result<Ticket> {
        let ticket = self.ticket(key)?;
        let link = |it: &Value| {
            // A number means nothing for an issue of another project.
            let elsewhere = optional(&it["references"]["relative"]).filter(|name| !name.starts_with('#'));
            let Heading { key, title, .. } = heading(it);
            Link { relation: string(&it["link_type"]).replace('_', " "), key: elsewhere.unwrap_or(key), title }
        };
        let links = self.client().linked_pages(&self.issue(key, "/links"))?.iter().map(link).collect();
        // A file is nothing but a link in a text.
        let texts =
            self.notes(key, false)?.into_iter().fold(ticket.description.clone(), |all, it| all + " " + &it.text);
        let upload = Regex::new(r"\(/uploads/([0-9a-f]{32})/([^/?#)\s]+)\)")?;
        let attachment = |(_, [secret, name]): (_, [&str; 2])| {
            let name = percent_encoding::percent_decode_str(name).decode_utf8_lossy().into_owned();
            Attachment { url: self.path(&format!("uploads/{secret}/{}", encoded(&name))), name, file: None }
        };
        let attachments = upload.captures_iter(&texts).map(|found| found.extract()).unique().map(attachment).collect();
        Ok(Ticket { links, attachments, ..ticket })
    }

    fn comments(&self, key: &str) -> Result<Vec<Comment>> {
        self.notes(key, false)
    }

    fn search(&self, search: Search, limit: usize) -> Result<Vec<Heading>> {
        let filter = match search {
            Search::Text(text) => format!("order_by=updated_at&search={}", encoded(&plain_words(text).join(" "))),
            Search::Query(_) => return lacks("GitLab's API has no query language", "search for words instead"),
            Search::Mine => "order_by=updated_at&scope=assigned_to_me".into(),
            Search::Newest => "order_by=created_at".into(),
            Search::Label(label) => format!("labels={}", encoded(label)),
            Search::Sprint(id) => {
                let milestone: Value = self.client().get(&self.path(&format!("milestones/{id}")))?;
                format!("milestone={}", encoded(&string(&milestone["title"])))
            }
        };
        let found: Vec<Value> = self.client().get(&self.path(&format!("issues?{filter}&per_page={limit}")))?;
        Ok(found.iter().map(heading).collect())
    }

    fn create(&self, ticket: &NewTicket) -> Result<String> {
        let body = given([
            ("title", Some(ticket.title.into())),
            ("description", Some(without_quick_actions(ticket.description).into())),
            ("labels", ticket.label.map(Into::into)),
        ]);
        Ok(heading(&self.client().create(&self.path("issues"), &body)?).key)
    }

    fn edit(&self, key: &str, edit: &Edit) -> Result<()> {
        let body = given([
            ("title", edit.title.map(Into::into)),
            ("description", edit.description.map(|text| without_quick_actions(text).into())),
            ("assignee_ids", edit.assignee.map(|login| self.user_id(login)).transpose()?),
        ]);
        self.client().write(Method::PUT, &self.issue(key, ""), &body)
    }

    fn comment(&self, key: &str, text: &str) -> Result<()> {
        self.client().write(Method::POST, &self.issue(key, "/notes"), &json!({"body": without_quick_actions(text)}))
    }

    fn transitions(&self, ticket: &Heading) -> Result<Vec<Transition>> {
        let (id, name, to) =
            if ticket.status == "opened" { ("close", "done", "closed") } else { ("reopen", "open", "opened") };
        Ok(vec![Transition { id: id.into(), name: name.into(), to: to.into() }])
    }

    fn transit(&self, key: &str, id: &str) -> Result<()> {
        self.client().write(Method::PUT, &self.issue(key, ""), &json!({"state_event": id}))
    }

    fn link(&self, key: &str, relation: Relation, other: &str) -> Result<()> {
        let link_type = match relation {
            Relation::Relates => "relates_to",
            Relation::Blocks => "blocks",
            Relation::BlockedBy => "is_blocked_by",
            Relation::Duplicates => {
                return lacks("GitLab has no link for a duplicate", "use `relates`, and close the issue");
            }
        };
        let body =
            json!({"target_project_id": self.project(), "target_issue_iid": number(other), "link_type": link_type});
        self.client().write(Method::POST, &self.issue(key, "/links"), &body)
    }

    fn worklogs(&self, key: &str) -> Result<Vec<Worklog>> {
        let worklog = |note: &Comment| {
            let seconds = markup::seconds(note.text.strip_prefix("added ")?.split_once(" of time spent")?.0)?;
            Some(Worklog { author: note.author.clone(), seconds, created: note.created, note: None })
        };
        Ok(self.notes(key, true)?.iter().filter_map(worklog).collect())
    }

    fn log(&self, key: &str, seconds: i64, note: &str) -> Result<()> {
        let body = json!({"duration": format!("{}m", seconds / 60), "summary": note});
        self.client().write(Method::POST, &self.issue(key, "/add_spent_time"), &body)
    }

    fn attach(&self, key: &str, name: &str, bytes: &[u8]) -> Result<()> {
        self.comment(key, &string(&self.client().upload(&self.path("uploads"), name, bytes)?["markdown"]))
    }

    fn boards(&self) -> Result<Vec<Period>> {
        let board = |it: &Value| Period { id: string(&it["id"]), name: string(&it["name"]), status: None };
        Ok(self.client().linked_pages(&self.path("boards"))?.iter().map(board).collect())
    }

    fn sprints(&self, _: Option<u64>) -> Result<Vec<Period>> {
        let milestone =
            |it: &Value| Period { id: string(&it["id"]), name: string(&it["title"]), status: optional(&it["state"]) };
        Ok(self.client().linked_pages(&self.path("milestones?state=active"))?.iter().map(milestone).collect())
    }
}
