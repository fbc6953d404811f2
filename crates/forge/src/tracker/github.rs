//! GitHub Issues. Its milestones stand for sprints.

use ureq::http::Method;

use super::*;
use crate::address::encoded;
use crate::github::rest_root;

const PREFIX: &str = "GH-";

pub struct Github(pub Repository);

impl Github {
    fn path(&self, below: &str) -> String {
        let at = &self.0.at;
        format!("{}/repos/{}/{}/{below}", rest_root(at), encoded(&at.owner), encoded(&at.name))
    }

    fn issue(&self, key: &str) -> String {
        self.path(&format!("issues/{}", number(key)))
    }
}

fn heading(issue: &Value) -> Heading {
    Heading {
        key: format!("{PREFIX}{}", string(&issue["number"])),
        title: string(&issue["title"]),
        status: string(&issue["state"]),
        assignee: optional(&issue["assignee"]["login"]),
        created: time(&issue["created_at"]),
        updated: time(&issue["updated_at"]),
        url: string(&issue["html_url"]),
    }
}

impl Api for Github {
    fn client(&self) -> &Client {
        &self.0.client
    }

    fn me(&self) -> Result<String> {
        Ok(string(&self.client().get::<Value>(&format!("{}/user", rest_root(&self.0.at)))?["login"]))
    }

    fn key(&self, word: &str) -> Option<String> {
        numbered_key(word, PREFIX, &self.0)
    }

    fn ticket(&self, key: &str) -> Result<Ticket> {
        let found: Value = self.client().get(&self.issue(key))?;
        Ok(Ticket {
            heading: heading(&found),
            reporter: optional(&found["user"]["login"]),
            labels: items(&found["labels"]).map(|label| string(label.get("name").unwrap_or(label))).collect(),
            description: string(&found["body"]),
            ..Ticket::default()
        })
    }

    fn comments(&self, key: &str) -> Result<Vec<Comment>> {
        let comment = |it: &Value| Comment {
            author: string(&it["user"]["login"]),
            created: time(&it["created_at"]),
            text: string(&it["body"]),
        };
        Ok(self
            .client()
            .linked_pages(&format!("{}/comments?per_page=100", self.issue(key)))?
            .iter()
            .map(comment)
            .collect())
    }

    fn search(&self, search: Search, limit: usize) -> Result<Vec<Heading>> {
        let at = &self.0.at;
        let indexed = |terms: &str| {
            let query = format!("repo:{}/{} is:issue {terms}", at.owner, at.name);
            format!("{}/search/issues?sort=updated&q={}", rest_root(at), encoded(&query))
        };
        // The list, unlike the search, shows an issue as soon as it is made.
        let path = match search {
            Search::Text(text) => indexed(&plain_words(text).into_iter().map(literal).join(" ")),
            Search::Query(query) => indexed(query),
            Search::Mine => indexed("assignee:@me"),
            Search::Newest => self.path("issues?state=all"),
            Search::Label(label) => self.path(&format!("issues?state=all&labels={}", encoded(label))),
            Search::Sprint(id) => self.path(&format!("issues?state=all&milestone={id}")),
        };
        let found: Value = self.client().get(&format!("{path}&per_page={limit}"))?;
        Ok(items(found.get("items").unwrap_or(&found)).filter(|it| it["pull_request"].is_null()).map(heading).collect())
    }

    fn create(&self, ticket: &NewTicket) -> Result<String> {
        let body = json!({"title": ticket.title, "body": ticket.description, "labels": Vec::from_iter(ticket.label)});
        Ok(heading(&self.client().create(&self.path("issues"), &body)?).key)
    }

    fn edit(&self, key: &str, edit: &Edit) -> Result<()> {
        let assignee =
            edit.assignee.map(|login| if login == "me" { self.me() } else { Ok(login.into()) }).transpose()?;
        let body = given([
            ("title", edit.title.map(Into::into)),
            ("body", edit.description.map(Into::into)),
            ("assignees", assignee.map(|login| json!([login]))),
        ]);
        self.client().write(Method::PATCH, &self.issue(key), &body)
    }

    fn comment(&self, key: &str, text: &str) -> Result<()> {
        self.client().write(Method::POST, &format!("{}/comments", self.issue(key)), &json!({"body": text}))
    }

    fn transitions(&self, ticket: &Heading) -> Result<Vec<Transition>> {
        let (name, to) = if ticket.status == "open" { ("done", "closed") } else { ("reopen", "open") };
        Ok(vec![Transition { id: to.into(), name: name.into(), to: to.into() }])
    }

    fn transit(&self, key: &str, id: &str) -> Result<()> {
        self.client().write(Method::PATCH, &self.issue(key), &json!({"state": id}))
    }

    fn link(&self, _: &str, _: Relation, other: &str) -> Result<()> {
        lacks(
            "Gatewalk makes no links in GitHub Issues",
            &format!("name {other} in a comment, which GitHub shows on both"),
        )
    }

    fn worklogs(&self, _: &str) -> Result<Vec<Worklog>> {
        Ok(Vec::new())
    }

    fn log(&self, _: &str, _: i64, _: &str) -> Result<()> {
        lacks("GitHub Issues keeps no record of time", "say it in a comment")
    }

    fn attach(&self, _: &str, _: &str, _: &[u8]) -> Result<()> {
        lacks("GitHub's API takes no attachments", "put the text into a comment, or attach the file in a browser")
    }

    fn boards(&self) -> Result<Vec<Period>> {
        Ok(Vec::new())
    }

    fn sprints(&self, board: Option<u64>) -> Result<Vec<Period>> {
        if board.is_some() {
            return lacks(
                "GitHub Issues has no boards, and Projects are not read",
                "leave the board out to list the milestones",
            );
        }
        let milestone = |it: &Value| Period {
            id: string(&it["number"]),
            name: string(&it["title"]),
            status: optional(&it["state"]),
        };
        Ok(self.client().linked_pages(&self.path("milestones?per_page=100"))?.iter().map(milestone).collect())
    }
}
