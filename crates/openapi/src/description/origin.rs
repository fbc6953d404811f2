//! Where a description's files come from, and keeping its references there.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::fs;
use gatewalk_sys::http::{self, Client, Failure};
use percent_encoding::percent_decode_str;
use ureq::http::{Request, Uri};

const TIME_LIMIT: Duration = Duration::from_secs(60);
const MAX_REDIRECTS: usize = 5;
const SAVE_IT: &str = "save the description as a file, and name that";

pub enum Origin {
    Folder(PathBuf),
    /// `site` is the scheme, the host and the port.
    Web {
        site: String,
        client: Client,
    },
}

pub fn is_address(source: &str) -> bool {
    source.split_once("://").is_some_and(|(scheme, _)| ["http", "https"].contains(&&*scheme.to_ascii_lowercase()))
}

impl Origin {
    /// With the description's own name: its path from the folder, or from the site's top.
    pub fn of(source: &str, dir: &Path) -> Result<(Self, String)> {
        if !is_address(source) {
            let file = fs::resolve(&dir.join(source));
            let name = file.file_name().unwrap_or_default().to_string_lossy().into();
            return Ok((Self::Folder(file.parent().unwrap_or(&file).into()), name));
        }
        let (site, name) = split(source).ok_or_else(|| {
            Problem::usage("that is no address that can be fetched, or it holds a password").hint(SAVE_IT)
        })?;
        Ok((Self::Web { site, client: Client::new(TIME_LIMIT) }, name))
    }

    /// The name of the file that `target` means in the file `from`, unless it lies elsewhere.
    pub fn join(&self, from: &str, target: &str) -> Option<String> {
        let target = match self {
            Self::Web { site, .. } if is_address(target) => {
                return split(target).filter(|(other, _)| other == site).map(|(_, name)| name);
            }
            _ if target.contains(':') || target.starts_with("//") => return None,
            Self::Web { .. } => target.into(),
            Self::Folder(_) if target.starts_with('/') => return None,
            Self::Folder(_) => percent_decode_str(target).decode_utf8_lossy(),
        };
        let mut parts: Vec<_> = without_query(from).split('/').collect();
        parts.truncate(if target.starts_with('/') { 0 } else { parts.len() - 1 });
        for part in target.split('/') {
            match part {
                "" | "." => {}
                ".." => _ = parts.pop()?,
                _ => parts.push(part),
            }
        }
        let name = parts.join("/");
        match self {
            Self::Folder(folder) => fs::resolve(&folder.join(&name)).starts_with(folder).then_some(name),
            Self::Web { .. } => Some(name),
        }
    }

    /// At most `limit` bytes and one more, by which a larger file is known.
    pub fn read(&self, name: &str, limit: u64) -> Result<Vec<u8>> {
        let (source, size): (Box<dyn Read>, _) = match self {
            Self::Folder(folder) => {
                let file = fs_err::File::open(folder.join(name))?;
                let size = file.metadata()?.len();
                (Box::new(file), size)
            }
            Self::Web { site, client } => (Box::new(self.fetch(site, client, name)?.into_reader()), 0),
        };
        let mut bytes = Vec::with_capacity(size.min(limit) as usize + 1);
        source.take(limit + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn fetch(&self, site: &str, client: &Client, name: &str) -> Result<ureq::Body> {
        let (shown, mut name) = (format!("{site}/{}", without_query(name)), name.to_owned());
        for _ in 0..=MAX_REDIRECTS {
            let uri: Uri = format!("{site}/{}", name.replace(' ', "%20")).parse()?;
            let answer = client.run(Request::get(&uri).body(())?).map_err(|failure| match failure {
                Failure::Unsent(problem) => problem,
                Failure::Other(error) => {
                    Problem::new(format!("cannot fetch {shown}: {error}")).hint(http::advice(&uri))
                }
            })?;
            let location = answer.headers().get("location").and_then(|it| it.to_str().ok());
            name = match location.filter(|_| answer.status().is_redirection()) {
                Some(target) => self.join(&name, target).ok_or_else(|| {
                    let target = without_query(target);
                    Problem::new(format!("{shown} leads to another site, {target}")).hint("if you trust it, name that")
                })?,
                None if answer.status().is_success() => return Ok(answer.into_body()),
                None => {
                    let problem = Problem::new(format!("{shown} answers {}", answer.status()));
                    return Err(problem.hint(format!("check the address; if it needs a login, {SAVE_IT}")).into());
                }
            };
        }
        Err(Problem::new(format!("{shown} redirects more than {MAX_REDIRECTS} times")).hint(SAVE_IT).into())
    }
}

/// A query may hold a token, so it is neither shown nor stored.
pub fn without_query(name: &str) -> &str {
    name.split('?').next().unwrap_or(name)
}

fn split(address: &str) -> Option<(String, String)> {
    let uri: Uri = address.parse().ok()?;
    let site = format!("{}://{}", uri.scheme()?, uri.authority()?).to_ascii_lowercase();
    let name = uri.path_and_query().map_or("", |it| it.as_str()).trim_start_matches('/');
    (!site.contains('@')).then(|| (site, name.into()))
}
