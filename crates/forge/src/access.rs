//! Which token belongs to which host. The environment alone decides; an address or a project's file never does.

use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use gatewalk_sys::error::Problem;

use super::address::{Address, Scheme};

/// Looks up an environment variable.
pub type Env<'a> = &'a dyn Fn(&str) -> Option<String>;

pub fn process_env(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// The variables that hold a token, and those that name its host. In each list the first that is set counts.
struct Grant {
    tokens: &'static [&'static str],
    hosts: &'static [&'static str],
    /// Whether the tokens belong to this host when no variable names one.
    is_default_host: fn(&str) -> bool,
}

pub struct Service {
    pub name: &'static str,
    grants: &'static [Grant],
    /// The variables that name a user. With one of them set, the token is that user's password.
    users: &'static [&'static str],
    /// What a token must be allowed to do.
    pub needs: &'static str,
}

pub fn is_github_cloud(host: &str) -> bool {
    host == "github.com" || host.ends_with(".ghe.com")
}

pub const GITHUB: Service = Service {
    name: "GitHub",
    grants: &[
        Grant { tokens: &["GH_TOKEN"], hosts: &[], is_default_host: is_github_cloud },
        Grant {
            tokens: &["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"],
            hosts: &["GH_HOST", "GITHUB_SERVER_URL"],
            is_default_host: |_| false,
        },
        // In GitHub Actions this is the token of the server that runs the job.
        Grant { tokens: &["GITHUB_TOKEN"], hosts: &["GITHUB_SERVER_URL"], is_default_host: is_github_cloud },
    ],
    users: &[],
    needs: "the `repo` scope, or the permissions for pull requests and issues",
};

pub const GITLAB: Service = Service {
    name: "GitLab",
    grants: &[Grant {
        tokens: &["GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN"],
        hosts: &["GITLAB_HOST", "GITLAB_URI", "GL_HOST", "CI_SERVER_URL"],
        is_default_host: |host| host == "gitlab.com",
    }],
    users: &[],
    needs: "the `api` scope, or `read_api` to read",
};

pub const BITBUCKET: Service = Service {
    name: "Bitbucket",
    grants: &[Grant { tokens: &["BITBUCKET_TOKEN"], hosts: &["BITBUCKET_URL"], is_default_host: |_| false }],
    users: &[],
    needs: "write permission on the repository, or read permission to read",
};

pub const JIRA: Service = Service {
    name: "Jira",
    grants: &[Grant {
        tokens: &["JIRA_API_TOKEN", "JIRA_TOKEN"],
        hosts: &["JIRA_URL", "JIRA_BASE_URL"],
        is_default_host: |_| false,
    }],
    users: &["JIRA_EMAIL", "JIRA_USER_EMAIL"],
    needs: "permission to browse the project and create issues, and on Jira Cloud JIRA_EMAIL beside it",
};

/// This token alone is sent as `OAuth`, and not as `Bearer`.
const YANDEX_OAUTH: &str = "YANDEX_TRACKER_TOKEN";

pub const YANDEX: Service = Service {
    name: "Yandex Tracker",
    grants: &[Grant {
        tokens: &[YANDEX_OAUTH, "YANDEX_TRACKER_IAM_TOKEN"],
        hosts: &["YANDEX_TRACKER_URL"],
        is_default_host: |host| host == "api.tracker.yandex.net",
    }],
    users: &[],
    needs: "the `tracker:write` scope, or `tracker:read` to read",
};

/// Every variable that holds a token.
pub fn token_variables() -> impl Iterator<Item = &'static str> {
    [GITHUB, GITLAB, BITBUCKET, JIRA, YANDEX]
        .into_iter()
        .flat_map(|service| service.grants)
        .flat_map(|grant| grant.tokens)
        .copied()
}

/// Where a token came from.
pub enum Source {
    Variable(&'static str),
    Gh { host: String },
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Variable(name) => name,
            Self::Gh { .. } => "the login of `gh`",
        })
    }
}

impl Source {
    /// How to put a working token here.
    pub fn renewal(&self, token: &str) -> String {
        match self {
            Self::Variable(_) => format!("set it to {token}"),
            Self::Gh { host } => format!("run `gh auth login --hostname {host}`"),
        }
    }
}

/// A credential. It has no `Debug` and no `Display`, so that it cannot end up in a message.
pub struct Token {
    pub source: Source,
    secret: String,
    /// The secret with its user, as Basic authentication wants it.
    basic: Option<String>,
}

impl Token {
    pub fn new(source: Source, secret: String, user: Option<String>) -> Result<Self, Problem> {
        if !secret.chars().all(|c| c.is_ascii_graphic()) {
            let hint = source.renewal("the token alone");
            return Err(Problem::new(format!("{source} holds characters that no token has")).hint(hint));
        }
        let basic = user.map(|user| BASE64_STANDARD.encode(format!("{user}:{secret}")));
        Ok(Self { source, secret, basic })
    }

    pub fn authorization(&self) -> String {
        let scheme = if matches!(self.source, Source::Variable(YANDEX_OAUTH)) { "OAuth" } else { "Bearer" };
        self.basic.as_ref().map_or_else(|| format!("{scheme} {}", self.secret), |basic| format!("Basic {basic}"))
    }

    /// `text` without the token, since a server may quote the request in its answer.
    pub fn redacted(&self, text: &str) -> String {
        self.basic.iter().chain([&self.secret]).fold(text.into(), |text, secret| text.replace(secret, "[token]"))
    }
}

fn first(names: &[&'static str], env: Env) -> Option<(&'static str, String)> {
    names.iter().find_map(|name| Some((*name, env(name)?)))
}

/// Whether nobody on the way to `site` can read a request.
fn is_private(site: &Address) -> bool {
    site.scheme == Scheme::Https || site.is_loopback()
}

impl Grant {
    fn covers(&self, site: &Address, env: Env) -> bool {
        match first(self.hosts, env) {
            // An enterprise server's token is not for GitHub's own hosts, whatever `GH_HOST` says.
            Some(_) if is_github_cloud(&site.host) && !(self.is_default_host)(&site.host) => false,
            Some((_, named)) => Address::of_site(&named).is_some_and(|named| site.is_on(&named)),
            None => site.is_loopback() || (site.port.is_none() && (self.is_default_host)(&site.host)),
        }
    }
}

impl Service {
    /// The site that a host variable names, if `address` lies on it.
    pub fn named_site(&self, address: &Address, env: Env) -> Option<Address> {
        let sites = self.grants.iter().filter_map(|grant| Address::of_site(&first(grant.hosts, env)?.1));
        sites.into_iter().find(|site| address.is_on(site))
    }

    pub fn has_token(&self, env: Env) -> bool {
        self.grants.iter().any(|grant| first(grant.tokens, env).is_some())
    }

    pub fn token(&self, site: &Address, env: Env) -> Result<Token, Problem> {
        if !is_private(site) {
            return Err(Problem::new(format!("{site} is plain http, over which no token is sent"))
                .hint("use the server's https address"));
        }
        let (variable, secret) = self.granted(site, env).ok_or_else(|| self.missing_token(site, env))?;
        Token::new(Source::Variable(variable), secret, first(self.users, env).map(|(_, user)| user))
    }

    /// Whether `site` may be sent a token, and no variable has one for it.
    pub fn lacks_token(&self, site: &Address, env: Env) -> bool {
        is_private(site) && self.granted(site, env).is_none()
    }

    fn granted(&self, site: &Address, env: Env) -> Option<(&'static str, String)> {
        self.grants.iter().filter(|grant| grant.covers(site, env)).find_map(|grant| first(grant.tokens, env))
    }

    fn missing_token(&self, site: &Address, env: Env) -> Problem {
        let hint = match self.grants.iter().find(|grant| grant.covers(site, env)) {
            Some(grant) => format!("set {} to a token with {}", grant.tokens[0], self.needs),
            None => {
                let named = self.grants.iter().find_map(|grant| Some((grant.hosts.first()?, grant.tokens[0])));
                let (host, token) = named.expect("every service has a host variable");
                format!("a token goes only to its own host; if you trust this one, set {host}={site} and {token}")
            }
        };
        Problem::new(format!("there is no {} token for {}", self.name, site.origin())).hint(hint)
    }
}
