//! Where an address leads, and which token it gets. Nothing here makes a request.

use super::{env, told};
use crate::access::JIRA;
use crate::address::Address;
use crate::{Repository, github};

#[test]
fn remotes_and_web_addresses_name_their_repository() {
    let hosts = [("GITLAB_HOST", "https://code.example:8443/lab/"), ("BITBUCKET_URL", "https://stash.example/bb")];
    for (url, expected) in [
        ("git@github.com:acme/shop.git", "Github https://github.com acme shop None"),
        ("ssh://git@ssh.github.com:443/acme/shop", "Github https://github.com acme shop None"),
        (" https://me:secret@GitHub.com/acme/shop.git/\n", "Github https://github.com acme shop None"),
        ("github.com/acme/shop/pull/12/files?w=1#r3", "Github https://github.com acme shop Some(12)"),
        ("https://git.example/acme/shop/pull/3", "Github https://git.example acme shop Some(3)"),
        ("https://gitlab.com/a/b/c/-/merge_requests/4/diffs", "Gitlab https://gitlab.com a/b c Some(4)"),
        ("https://code.example:8443/lab/a/b/merge_requests/4", "Gitlab https://code.example:8443/lab a b Some(4)"),
        ("ssh://git@code.example:2222/a/b/c.git", "Gitlab https://code.example:8443/lab a/b c None"),
        ("ssh://git@stash.example:7999/acme/shop.git", "Bitbucket https://stash.example/bb ACME shop None"),
        ("https://x.example/ctx/scm/~me/shop.git", "Bitbucket https://x.example/ctx ~me shop None"),
        (
            "https://x.example/users/me/repos/shop/pull-requests/9/overview",
            "Bitbucket https://x.example ~me shop Some(9)",
        ),
    ] {
        let at = Repository::within(url, None, &env(&hosts)).unwrap().at;
        assert_eq!(
            format!("{:?} {} {} {} {:?}", at.kind, at.site, at.owner, at.name, at.require_pull().ok()),
            expected
        );
    }
}

#[test]
fn what_names_no_repository_is_refused_without_its_password() {
    for (url, expected) in [
        ("/srv/git/shop.git", "not an address on a server"),
        ("../shop.git", "not an address on a server"),
        ("file:///srv/shop.git", "not an address on a server"),
        ("https://me:secret@github.com/acme/%2E%2E/x", "not an address on a server"),
        ("https://me:secret@github.com/acme", "names no repository on GitHub"),
        ("https://me:secret@git.example/acme/shop", "set GH_HOST, GITLAB_HOST or BITBUCKET_URL to https://git.example"),
        ("git@bitbucket.org:acme/shop.git", "Bitbucket Cloud is not supported"),
    ] {
        let said = told(Repository::within(url, None, &env(&[])));
        assert!(said.contains(expected) && !said.contains("secret"), "{url}: {said}");
    }
}

#[test]
fn a_token_is_given_only_to_its_own_host() {
    let tokens: Vec<_> = crate::token_variables().map(|name| (name, "t")).collect();
    let without_gh = &tokens[1..];
    let token = |url: &str, tokens: &[(&str, &str)], hosts: &[(&str, &str)]| {
        let repository = Repository::within(url, None, &env(&[tokens, hosts].concat())).unwrap();
        repository.client.token().ok().map(|token| token.source.to_string())
    };
    let (enterprise, actions) = ([("GH_HOST", "git.example")], [("GITHUB_SERVER_URL", "https://git.example")]);
    assert_eq!(token("https://github.com/a/b", &tokens, &enterprise), Some("GH_TOKEN".into()));
    assert_eq!(token("https://team.ghe.com/a/b", without_gh, &[]), Some("GITHUB_TOKEN".into()));
    assert_eq!(token("https://github.com/a/b", without_gh, &[("GH_HOST", "github.com")]), Some("GITHUB_TOKEN".into()));
    assert_eq!(token("git@git.example:a/b", &tokens, &enterprise), Some("GH_ENTERPRISE_TOKEN".into()));
    assert_eq!(token("https://git.example/a/b", &[("GITHUB_TOKEN", "t")], &actions), Some("GITHUB_TOKEN".into()));
    assert_eq!(token("https://github.com/a/b", without_gh, &actions), None);
    assert_eq!(token("https://gitlab.com/a/b", &tokens, &[]), Some("GITLAB_TOKEN".into()));
    assert_eq!(token("https://gitlab.com/a/b", &tokens, &[("GITLAB_HOST", "code.example")]), None);
    for stranger in [
        "https://github.com.other.example/a/b/pull/1",
        "https://github.com@other.example/a/b/pull/1",
        "https://git.example:8443/a/b/pull/1",
        "http://git.example/a/b/pull/1",
        "http://github.com/a/b/pull/1",
        "https://gitlab.other.example/a/b",
        "https://other.example/scm/a/b.git",
    ] {
        assert_eq!(token(stranger, &tokens, &enterprise), None, "{stranger}");
    }
    assert!(
        told(
            JIRA.token(&Address::of_site("https://team.example").unwrap(), &env(&tokens)).map_err(anyhow::Error::from)
        )
        .contains("set JIRA_URL=https://team.example")
    );
    assert!(
        JIRA.token(
            &Address::of_site("https://team.example/").unwrap(),
            &env(&[("JIRA_TOKEN", "t"), ("JIRA_URL", "team.example")])
        )
        .map_err(anyhow::Error::from)
        .is_ok()
    );
}

#[test]
fn githubs_own_hosts_have_their_api_on_another_name() {
    let bases = ["github.com", "team.ghe.com", "git.example"]
        .map(|site| github::base(&Address::of_site(site).unwrap()).to_string());
    assert_eq!(bases, ["https://api.github.com", "https://api.team.ghe.com", "https://git.example/api"]);
}
