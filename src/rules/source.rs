//! Where a pack or a skill comes from.

use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::git::Checkout;
use gatewalk_sys::{fs, home};

use crate::config::Platform;

pub const BUILTIN: &str = "builtin";

pub enum Source {
    /// A built-in pack. With no platform, it follows the project's.
    Builtin(Option<Platform>),
    Local(PathBuf),
    /// A URL as given, so possibly with credentials.
    Remote(String),
}

impl Source {
    /// A relative folder starts at `base`.
    pub fn parse(text: &str, base: &Path) -> Result<Self> {
        if text == BUILTIN {
            return Ok(Self::Builtin(None));
        }
        if let Some(name) = text.strip_prefix("builtin:") {
            let unknown = |why| Problem::new(format!("there is no such built-in pack: {why}"));
            return Ok(Self::Builtin(Some(Platform::try_from(name.to_owned()).map_err(unknown)?)));
        }
        // As git reads it: a colon before any slash makes a URL, unless it follows a drive letter.
        if text.split_once(':').is_some_and(|(before, _)| before.len() > 1 && !before.contains(['/', '\\'])) {
            return Ok(Self::Remote(text.to_owned()));
        }
        let path = match text.strip_prefix("~/") {
            Some(below) => home::user_dir()?.join(below),
            None => base.join(text),
        };
        Ok(Self::Local(fs::resolve(&path)))
    }
}

/// The part of a URL that may be secret. Over HTTP that includes the user, which is often a token.
fn secret(url: &str) -> Option<&str> {
    let (scheme, rest) = url.split_once("://")?;
    let authority = rest.split('/').next()?;
    // People paste passwords with a bare `/`; then what follows the colon is no port.
    let cut_short = !authority.contains(['@', '['])
        && authority.split_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_err());
    let user = &rest[..=if cut_short { rest } else { authority }.rfind('@')?];
    match scheme.contains("ssh") {
        true => user.find(':').map(|colon| &user[colon..user.len() - 1]),
        false => Some(user),
    }
}

/// A source as it may be stored and shown.
pub fn without_credentials(url: &str) -> String {
    secret(url).map_or_else(|| url.to_owned(), |secret| url.replacen(secret, "", 1))
}

/// `url` for a lock, with a note if that leaves something out.
pub(super) fn stored(url: &str, notes: &mut Vec<String>) -> String {
    let stored = without_credentials(url);
    if stored != url {
        notes.push("the credentials in the URL are not stored; updates need a git credential helper".into());
    }
    stored
}

pub(super) fn is_bare_repository(dir: &Path) -> bool {
    dir.join("HEAD").is_file() && dir.join("objects").is_dir()
}

/// `dir` as seen from `root`, if both are in one checkout; that reads the same in every clone.
pub(super) fn relative_in_checkout(root: &Path, dir: &Path) -> Option<String> {
    let top = Checkout::around(root)?.top;
    let mut ancestors = root.ancestors().take_while(|above| above.starts_with(&top)).enumerate();
    let (ups, below) = ancestors.find_map(|(ups, above)| Some((ups, fs::relative(above, dir)?)))?;
    Some(if ups == 0 { format!("./{below}") } else { "../".repeat(ups) + &below })
}

/// What git said about `url`, without the credentials in it.
pub fn scrub(message: &str, url: &str) -> String {
    let secret = secret(url).unwrap_or_default();
    let hidden = secret.split([':', '@']).filter(|part| !part.is_empty()).fold(message.to_owned(), |text, part| {
        // A short secret would match inside ordinary words.
        if part.len() > 3 { text.replace(part, "***") } else { text }
    });
    let clean_word = |word: &str| word.find("://").map_or_else(|| word.to_owned(), |_| without_credentials(word));
    hidden.split_inclusive(char::is_whitespace).map(clean_word).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_cut_and_the_rest_is_kept() {
        for (url, clean) in [
            ("https://me:secret@example.com/r.git", "https://example.com/r.git"),
            ("https://token@example.com:8443/r.git", "https://example.com:8443/r.git"),
            ("https://me@work:s@cret@example.com/r", "https://example.com/r"),
            ("https://me:se/cret@example.com/r", "https://example.com/r"),
            ("https://example.com:8443/@team/r", "https://example.com:8443/@team/r"),
            ("ssh://git:secret@example.com/r", "ssh://git@example.com/r"),
            ("ssh://git@example.com:22/r", "ssh://git@example.com:22/r"),
            ("git@example.com:team/r.git", "git@example.com:team/r.git"),
            ("file:///packs/a@b", "file:///packs/a@b"),
        ] {
            assert_eq!(without_credentials(url), clean);
        }
        let said = "could not read Password for 'https://tok@example.com': no";
        assert_eq!(scrub(said, "https://tok@example.com/r"), "could not read Password for 'https://example.com': no");
    }
}
