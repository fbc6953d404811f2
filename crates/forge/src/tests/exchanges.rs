//! Tests of the clients against local stand-ins for the services.

use serde_json::{Value, json};

use super::stand_in::{Answer, FORGES, Service, StandIn, TOKEN, Thread};
use super::{env, told};
use crate::{NewPull, Repository};

const PULL: NewPull = NewPull { head: "fix/a&b#1+é", base: "main", title: "Two\nlines", body: "Evidence" };

fn start(service: Service) -> (StandIn, Repository) {
    let forge = StandIn::start(service);
    let repository = Repository::within(&forge.remote(), None, &env(&forge.env())).unwrap();
    (forge, repository)
}

#[test]
fn a_pull_request_is_opened_within_the_limits_and_found_again() {
    for service in FORGES {
        let (forge, repository) = start(service);
        repository.open_pull(&NewPull { head: "other", ..PULL }).unwrap();
        assert_eq!(repository.find_pull(PULL.head).unwrap(), None);
        forge.limit_rate(0);
        assert_eq!(repository.open_pull(&NewPull { body: &"é".repeat(600_000), ..PULL }).unwrap(), forge.pull_url(2));
        assert_eq!(repository.find_pull(PULL.head).unwrap(), Some(forge.pull_url(2)));
        let pull = forge.state().pulls[1].clone();
        assert_eq!([&pull.head, &pull.base, &pull.title], [PULL.head, "main", "Two lines"]);
        assert!(pull.body.ends_with("é [cut]"));
        let again = told(repository.open_pull(&PULL));
        assert!(again.contains("already exists") || again.contains("Only one pull request"), "{again}");
    }
}

#[test]
fn a_body_runs_no_quick_action_on_gitlab() {
    let (forge, repository) = start(Service::Gitlab);
    repository.open_pull(&NewPull { body: "/merge\r\na/b\n\r/approve", ..PULL }).unwrap();
    assert_eq!(forge.state().pulls[0].body, " /merge\na/b\n /approve");
}

#[test]
fn a_creation_whose_answer_is_lost_is_not_repeated() {
    for service in FORGES {
        let (forge, repository) = start(service);
        forge.state().loses_answer = true;
        assert!(told(repository.open_pull(&PULL)).contains("may have been created"));
        assert_eq!(forge.state().requests.len(), 1);
        forge.state().scripted.push_back(Answer::new(503, Value::Null).header("Retry-After", 0));
        assert_eq!(repository.find_pull(PULL.head).unwrap(), Some(forge.pull_url(1)));
    }
}

#[test]
fn a_rate_limit_is_waited_out_within_bounds() {
    let (forge, repository) = start(Service::Github);
    let secondary = Answer::new(403, json!({"message": "You have exceeded a secondary rate limit."}));
    let graphql = Answer::new(200, json!({"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]}));
    forge.state().scripted.extend([secondary, graphql].map(|answer| answer.header("Retry-After", 0)));
    repository.review(7).unwrap();
    forge.limit_rate(3600);
    assert!(told(repository.find_pull("a")).contains("lifts in 60 min"));
    (0..7).for_each(|_| forge.limit_rate(0));
    assert!(told(repository.find_pull("a")).contains("has not lifted"));
    assert_eq!(forge.state().scripted.len(), 1);
}

#[test]
fn the_token_stays_on_its_origin_and_out_of_messages() {
    let ((forge, repository), other) = (start(Service::Github), StandIn::start(Service::Github));
    let script = |answer| forge.state().scripted.push_back(answer);
    let path = "/api/v3/repos/acme/shop/pulls";
    script(Answer::new(307, Value::Null).header("Location", format!("{}{path}", forge.url)));
    assert_eq!(repository.open_pull(&PULL).unwrap(), forge.pull_url(1));
    let other_host = other.url.trim_start_matches("http://");
    for target in [other.url.clone(), format!("//{other_host}"), format!("{}@{other_host}", forge.url)] {
        script(Answer::new(301, Value::Null).header("Location", target + path));
        assert!(told(repository.find_pull("a")).contains("the token does not follow"));
    }
    script(Answer::new(200, json!([])).header("Link", format!("<{}{path}>; rel=\"next\"", other.url)));
    assert_eq!(repository.find_pull("a").unwrap(), None);
    assert_eq!(other.state().requests, [""; 0]);
    for answer in [Answer::new(400, json!({"message": format!("\u{1b}[2J{TOKEN}")})), Answer::new(200, TOKEN.into())] {
        script(answer);
        let said = told(repository.find_pull("a"));
        assert!(said.contains("[token]") && !said.contains(TOKEN) && !said.contains('\u{1b}'), "{said}");
    }
}

#[test]
fn open_threads_are_read_from_every_page() {
    for service in FORGES {
        let (forge, repository) = start(service);
        let thread = |at: u32| Thread {
            place: (at < 5).then(|| (format!("src/{at}.kt"), at + 1)),
            resolved: at % 2 == 1,
            texts: (0..=at % 6).map(|reply| format!("{at}.{reply}")).collect(),
        };
        let files: Vec<_> = (0..5).map(|at| format!("src/{at}.kt")).collect();
        let mut state = forge.state();
        (state.head, state.files, state.threads) = ("abc".into(), files.clone(), (0..7).map(thread).collect());
        drop(state);
        let review = repository.review(7).unwrap();
        let seen = review.threads.iter().map(|thread| {
            let texts: Vec<_> = thread.comments.iter().map(|comment| &*comment.text).collect();
            format!("{}:{} {}", thread.path.as_deref().unwrap_or("-"), thread.line.unwrap_or(0), texts.join(" "))
        });
        let expected = ["src/0.kt:1 0.0", "src/2.kt:3 2.0 2.1 2.2", "src/4.kt:5 4.0 4.1 4.2 4.3 4.4", "-:0 6.0"];
        assert_eq!(seen.collect::<Vec<_>>(), expected, "{service:?}");
        assert_eq!((&*review.head, review.files), ("abc", files));
        assert!(told(repository.review(8)).contains("check the address"));
    }
}
