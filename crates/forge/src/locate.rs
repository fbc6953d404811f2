//! From an address to the service, its site and the repository.

use anyhow::Result;
use gatewalk_sys::error::Problem;

use super::Kind;
use super::access::{Env, is_github_cloud};
use super::address::{Address, Scheme};

const KINDS: [Kind; 3] = [Kind::Github, Kind::Gitlab, Kind::Bitbucket];
const BITBUCKET_SSH_PORT: u16 = 7999;

pub struct Location {
    pub kind: Kind,
    /// The root of the web pages.
    pub site: Address,
    /// The user, the groups, or the project's key.
    pub owner: String,
    pub name: String,
    pull: Option<u64>,
}

impl Location {
    pub fn of(url: &str, kind: Option<Kind>, env: Env) -> Result<Self> {
        let address = Address::of_remote(url)?;
        if address.host == "bitbucket.org" {
            return Err(Problem::new("Bitbucket Cloud is not supported, only Bitbucket Server and Data Center").into());
        }
        let kind = kind.or_else(|| kind_of(&address, env)).ok_or_else(|| {
            Problem::new(format!("cannot tell which service runs at {}", address.host))
                .hint(format!("set GH_HOST, GITLAB_HOST or BITBUCKET_URL to {}", address.origin()))
        })?;
        let named = kind.api().service.named_site(&address, env);
        let path: Vec<&str> = address.path.iter().map(String::as_str).collect();
        // A server may live under a path, which its ssh remotes leave out.
        let root = match (&named, address.scheme) {
            (_, Scheme::Ssh) => 0,
            (Some(site), _) if !site.path.is_empty() && address.path.starts_with(&site.path) => site.path.len(),
            _ if kind == Kind::Bitbucket => bitbucket_root(&path).unwrap_or(0),
            _ => 0,
        };
        let site =
            named.filter(|_| address.scheme == Scheme::Ssh).unwrap_or_else(|| address.web(&address.path[..root]));
        let (owner, name, pull) = split(kind, &path[root..])
            .ok_or_else(|| Problem::new(format!("{address} names no repository on {}", kind.api().service.name)))?;
        let name = name.strip_suffix(".git").unwrap_or(name).into();
        Ok(Self { kind, site, owner, name, pull: pull.and_then(|number| number.parse().ok()) })
    }

    pub fn require_pull(&self) -> Result<u64> {
        let ending = match self.kind {
            Kind::Github => "pull",
            Kind::Gitlab => "-/merge_requests",
            Kind::Bitbucket => "pull-requests",
        };
        self.pull.ok_or_else(|| {
            Problem::usage("the address names no pull request")
                .hint(format!("copy it from the browser; it ends in /{ending}/NUMBER"))
                .into()
        })
    }
}

fn kind_of(address: &Address, env: Env) -> Option<Kind> {
    let path: Vec<&str> = address.path.iter().map(String::as_str).collect();
    let named = KINDS.into_iter().find(|kind| kind.api().service.named_site(address, env).is_some());
    named.or_else(|| match (&*address.host, &path[..]) {
        (host, _) if is_github_cloud(host) => Some(Kind::Github),
        ("gitlab.com", _) => Some(Kind::Gitlab),
        _ if path.contains(&"merge_requests") => Some(Kind::Gitlab),
        (_, [_, _, "pull", ..]) => Some(Kind::Github),
        _ if bitbucket_root(&path).is_some() || address.port == Some(BITBUCKET_SSH_PORT) => Some(Kind::Bitbucket),
        _ if address.is_loopback() => KINDS.into_iter().find(|kind| kind.api().service.has_token(env)),
        (host, _) => KINDS.into_iter().find(|kind| host.contains(&kind.api().service.name.to_lowercase())),
    })
}

fn bitbucket_root(path: &[&str]) -> Option<usize> {
    (0..path.len()).find(|&at| matches!(path[at..], ["scm", _, _] | ["projects" | "users", _, "repos", _, ..]))
}

/// The owner, the name, and what stands for a pull request's number.
fn split<'a>(kind: Kind, path: &[&'a str]) -> Option<(String, &'a str, Option<&'a str>)> {
    let number = |rest: &[&'a str], word| match rest {
        [found, number, ..] | ["-", found, number, ..] if *found == word => Some(*number),
        _ => None,
    };
    match (kind, path) {
        (Kind::Github, [owner, name, rest @ ..]) => Some(((*owner).into(), name, number(rest, "pull"))),
        (Kind::Gitlab, _) => {
            let end = path.iter().position(|segment| matches!(*segment, "-" | "merge_requests")).unwrap_or(path.len());
            let (name, groups) = path[..end].split_last().filter(|(_, groups)| !groups.is_empty())?;
            Some((groups.join("/"), name, number(&path[end..], "merge_requests")))
        }
        (Kind::Bitbucket, ["projects", key, "repos", name, rest @ ..]) => {
            Some(((*key).into(), name, number(rest, "pull-requests")))
        }
        (Kind::Bitbucket, ["users", user, "repos", name, rest @ ..]) => {
            Some((format!("~{user}"), name, number(rest, "pull-requests")))
        }
        // Remotes spell a project's key in lower case.
        (Kind::Bitbucket, ["scm", key, name] | [key, name]) => {
            Some((if key.starts_with('~') { (*key).into() } else { key.to_uppercase() }, name, None))
        }
        _ => None,
    }
}
