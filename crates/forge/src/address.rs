//! Web addresses and git remotes, taken apart.

use std::fmt;

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::{http, text};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// `text` as one segment of a path, or one value of a query.
pub fn encoded(text: &str) -> impl fmt::Display {
    utf8_percent_encode(text, RESERVED)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheme {
    Https,
    Http,
    Ssh,
}

/// A parsed web address or remote. It keeps no user or password, so it is safe to print.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    pub scheme: Scheme,
    pub host: String,
    /// The port; `None` for the scheme's default.
    pub port: Option<u16>,
    pub path: Vec<String>,
}

impl Address {
    pub fn of_remote(url: &str) -> Result<Self> {
        let url = url.trim();
        let parsed = match (url.split_once("://"), url.split_once(':')) {
            (None, Some((host, path))) if !host.contains('/') && !path.starts_with('\\') => {
                Self::parse(&format!("ssh://{host}/{path}"))
            }
            _ => Self::of_site(url).filter(|address| url.contains("://") || address.host.contains('.')),
        };
        parsed.ok_or_else(|| {
            let shown = url.rsplit('@').next().unwrap_or_default();
            Problem::new(format!("{} is not an address on a server", text::code(&text::clip(shown, 200))))
                .hint("give one such as https://HOST/OWNER/NAME or git@HOST:OWNER/NAME.git")
                .into()
        })
    }

    /// A web address, or a bare host as `GH_HOST` holds it.
    pub fn of_site(site: &str) -> Option<Self> {
        if site.contains("://") { Self::parse(site) } else { Self::parse(&format!("https://{site}")) }
    }

    fn parse(url: &str) -> Option<Self> {
        let uri: ureq::http::Uri = url.parse().ok()?;
        let (scheme, usual_port) = match &*uri.scheme_str()?.to_ascii_lowercase() {
            "https" => (Scheme::Https, 443),
            "http" => (Scheme::Http, 80),
            "ssh" | "git+ssh" | "git" => (Scheme::Ssh, 22),
            _ => return None,
        };
        let host = match &*uri.host()?.to_ascii_lowercase() {
            "www.github.com" | "ssh.github.com" => "github.com".into(),
            "www.gitlab.com" | "altssh.gitlab.com" => "gitlab.com".into(),
            host if host.is_empty() || host.starts_with('.') => return None,
            host => host.to_owned(),
        };
        let segment = |raw| {
            let name = percent_decode_str(raw).decode_utf8().ok()?;
            (!matches!(&*name, "." | "..") && !name.contains(char::is_control)).then(|| name.into_owned())
        };
        let path = uri.path().split('/').filter(|raw| !raw.is_empty()).map(segment).collect::<Option<_>>()?;
        Some(Self { scheme, host, port: uri.port_u16().filter(|port| *port != usual_port), path })
    }

    pub fn is_loopback(&self) -> bool {
        http::is_loopback(&self.host)
    }

    /// Whether this lies on the server of `site`. The port of ssh says nothing about that of the web.
    pub fn is_on(&self, site: &Self) -> bool {
        self.host == site.host && (self.scheme == Scheme::Ssh || self.port == site.port)
    }

    /// The web address of the same server, at `path`.
    pub fn web(&self, path: &[String]) -> Self {
        match self.scheme {
            Scheme::Ssh => Self { scheme: Scheme::Https, host: self.host.clone(), port: None, path: path.into() },
            _ => Self { path: path.into(), ..self.clone() },
        }
    }

    pub fn origin(&self) -> String {
        self.web(&[]).to_string()
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scheme = match self.scheme {
            Scheme::Https => "https",
            Scheme::Http => "http",
            Scheme::Ssh => "ssh",
        };
        write!(f, "{scheme}://{}", self.host)?;
        self.port.iter().try_for_each(|port| write!(f, ":{port}"))?;
        self.path.iter().try_for_each(|segment| write!(f, "/{}", encoded(segment)))
    }
}
