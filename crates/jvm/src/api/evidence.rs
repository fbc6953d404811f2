//! Whether what a spec cites for an API really holds it.

use std::path::Path;

use anyhow::Result;
use gatewalk_sys::fs;
use gatewalk_sys::project::Project;
use itertools::Itertools;

use super::classpath::{ApiCache, Classpath};
use super::coordinate::{Coordinate, Module};
use super::library::{self, Declaration, Import};
use super::lookup::{Answer, Libraries};

const MAX_SIGNATURES: usize = 8;
const MAX_QUOTED_CHARS: usize = 200;

/// A spec's label, with the text after it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Evidence {
    Docs,
    /// A coordinate, `GROUP:ARTIFACT:VERSION`.
    Artifact(String),
    /// A path with an optional line, a URL, or `G:A:V` for a sources jar.
    Source(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Confirmation {
    Found { signatures: Vec<String> },
    Wrong { why: String, fix: String },
    Unknown { why: String },
}

use Confirmation::{Found, Unknown, Wrong};

pub fn confirm(project: &Project, symbol: &str, evidence: &Evidence) -> Result<Confirmation> {
    confirm_at(&ApiCache::of(project)?, symbol, evidence)
}

fn confirm_at(cache: &ApiCache, symbol: &str, evidence: &Evidence) -> Result<Confirmation> {
    let inquiry = Inquiry { pinned: Libraries::of(cache)?, cache, symbol: symbol.trim().trim_matches('`') };
    Ok(match evidence {
        Evidence::Docs => match inquiry.on_classpath() {
            Wrong { why, .. } => Unknown { why },
            other => other,
        },
        Evidence::Artifact(text) => inquiry.in_artifact(first_word(text))?,
        Evidence::Source(text) => match first_word(text) {
            url if url.contains("://") => inquiry.at_unread(url)?,
            word if is_coordinate(word) => inquiry.in_artifact(word)?,
            word => inquiry.in_file(word)?,
        },
    })
}

/// The value that `text` starts with. Models put it in backticks or a link, and add remarks after it.
fn first_word(text: &str) -> &str {
    let text = text.trim();
    let text = text.strip_prefix('[').and_then(|link| link.split_once("](")).map_or(text, |(_, target)| target);
    let quoted = text.strip_prefix('`').and_then(|rest| rest.split('`').next());
    let word = quoted.or(text.split_whitespace().next()).unwrap_or_default();
    word.trim_start_matches(['<', '"', '*']).trim_end_matches(['>', '"', '*', ')', ',', ';', '.'])
}

/// Whether `word` is a coordinate, and not a place like `File.kt:12:5`.
fn is_coordinate(word: &str) -> bool {
    coordinate(word).is_some_and(|artifact| artifact.module.name.starts_with(char::is_alphabetic))
}

/// The coordinate in `word`, without a classifier or an extension.
fn coordinate(word: &str) -> Option<Coordinate> {
    word.split([':', '@']).take(3).join(":").parse().ok()
}

/// Splits `path:12`, `path:12-20` or `path#L12` into the path and the line.
fn split_line(word: &str) -> (&str, Option<usize>) {
    let numbered = word.match_indices([':', '#']).find_map(|(at, _)| {
        let digits = word[at + 1..].trim_start_matches('L').split(|letter: char| !letter.is_ascii_digit()).next()?;
        Some((&word[..at], Some(digits.parse().ok()?)))
    });
    numbered.unwrap_or((word, None))
}

fn found(declarations: &[Declaration]) -> Confirmation {
    let line = |it: &Declaration| {
        let written = it.annotations.iter().chain([&it.signature]).join(" ");
        let opt_in = it.opt_in.iter().map(|marker| format!("; needs @OptIn({marker}::class)"));
        let level = it.api_level.iter().map(|level| format!("; {level}"));
        let notes: String =
            opt_in.chain(level).chain(it.deprecation.iter().map(|deprecation| format!("; {deprecation}"))).collect();
        format!("{written} // import {}{notes}", it.import)
    };
    Found { signatures: declarations.iter().take(MAX_SIGNATURES).map(line).collect() }
}

struct Inquiry<'a> {
    cache: &'a ApiCache,
    pinned: Libraries,
    symbol: &'a str,
}

impl Inquiry<'_> {
    fn on_classpath(&self) -> Confirmation {
        self.judge(&self.pinned, "the project's libraries")
    }

    /// Judges a citation of a place that cannot be opened here. Only a library that has the symbol's package can refute
    /// it.
    fn at_unread(&self, place: &str) -> Result<Confirmation> {
        let import = self.pinned.library.import(self.symbol)?;
        let is_foreign =
            matches!(import, Import::Missing { archives_of_package, .. } if archives_of_package.is_empty());
        Ok(match self.on_classpath() {
            Wrong { .. } if is_foreign => Unknown { why: format!("{place} was not opened") },
            other => other,
        })
    }

    fn judge(&self, libraries: &Libraries, place: &str) -> Confirmation {
        match libraries.look_up(self.symbol) {
            Ok(Answer::Found(declarations)) => found(&declarations),
            Ok(Answer::Unknown(doubt)) => Unknown { why: doubt.why },
            Ok(Answer::Missing) => {
                let fix = libraries.advice(self.symbol);
                Wrong { why: format!("there is no usable `{}` in {place}", self.symbol), fix }
            }
            // The look-up fails if the name is too vague, for example.
            Err(error) => Unknown { why: format!("{error:#}") },
        }
    }

    fn in_artifact(&self, word: &str) -> Result<Confirmation> {
        let mut parts = word.split(':');
        let Some(module) = parts.next().zip(parts.next()).and_then(|(group, name)| Module::new(group, name)) else {
            return Ok(Unknown { why: format!("`{word}` is not a Maven coordinate") });
        };
        let (artifact, pinned) = (coordinate(word), self.pinned.classpath.versions_of(&module));
        if let Some(version) =
            pinned.last().filter(|_| artifact.as_ref().is_none_or(|it| !pinned.contains(&&*it.version)))
        {
            return Ok(Wrong {
                why: format!("the project uses {module} {}, and this cites {word}", pinned.join(" and ")),
                fix: format!(
                    "check it with `gatewalk api` and cite {module}:{version}; if this change upgrades it, cite `docs:`"
                ),
            });
        }
        let Some(artifact) = artifact else {
            return Ok(Unknown { why: format!("`{word}` names no exact version") });
        };
        // The project's own variant of the library comes first.
        let is_cited = |it: &Coordinate| it.module.family() == module.family() && it.version == artifact.version;
        let mut classpath = Classpath::default();
        let own = self.pinned.classpath.entries.iter().filter(|entry| entry.artifact.as_ref().is_some_and(is_cited));
        classpath.entries.extend(own.cloned());
        let chosen = Classpath::chosen(&self.cache.caches, std::slice::from_ref(&artifact), &[]);
        if classpath.entries.is_empty() && chosen.entries.is_empty() {
            let why =
                format!("{artifact} is not in the Gradle or Maven cache; `{}` fetches it", artifact.fetch_command());
            return Ok(Unknown { why });
        }
        classpath.entries.extend(chosen.entries);
        let cited = Libraries::open(classpath, &self.cache.index)?;
        let verdict = self.judge(&cited, &artifact.to_string());
        let (Wrong { .. } | Unknown { .. }, Ok(Answer::Found(elsewhere))) =
            (&verdict, self.pinned.look_up(self.symbol))
        else {
            return Ok(verdict);
        };
        let holder = self.pinned.classpath.entry(&elsewhere[0].archive).and_then(|entry| entry.artifact.as_ref());
        Ok(match (holder, verdict) {
            (Some(holder), verdict) if holder.module.family() == module.family() => verdict,
            // People cite the artifact that they declare, which brings its siblings with it.
            (Some(holder), Wrong { why, .. }) if holder.module.group != module.group => {
                Wrong { why, fix: format!("it is in {holder}: cite that") }
            }
            _ => found(&elsewhere),
        })
    }

    fn in_file(&self, word: &str) -> Result<Confirmation> {
        let (path, line) = split_line(word);
        let file = path.strip_prefix("~/").map_or(Ok(self.cache.root.join(path)), |rest| {
            gatewalk_sys::home::user_dir().map(|home| home.join(rest))
        })?;
        if file.is_dir() || path.contains(".jar") || path.contains(".aar") {
            return self.at_unread(path);
        }
        // A spec names the symbol itself, and so would be its own evidence.
        if file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md")) {
            return Ok(Wrong {
                why: format!("{path} is a document, not source code"),
                fix: "cite the file that declares it".into(),
            });
        }
        let text = match fs::read_text(&file) {
            Ok(Some(text)) => text,
            Ok(None) => return self.in_sources_jar(path),
            Err(error) => return Ok(Unknown { why: format!("{error:#}") }),
        };
        let name = self.symbol.split(['(', '<']).next().unwrap_or_default();
        let is_name_part = |letter: char| letter.is_alphanumeric() || letter == '_';
        let mut parts = name.rsplit(|letter| !is_name_part(letter)).filter(|part| !part.is_empty());
        let name = parts.next().unwrap_or(name);
        // Any file may have a member like `save`, so the file has to name the class too.
        if let Some(class) = parts.next().filter(|part| part.starts_with(char::is_uppercase))
            && !text.contains(class)
            && !path.contains(class)
        {
            return Ok(Wrong {
                why: format!("{path} does not mention `{class}`"),
                fix: "cite the file that declares it".into(),
            });
        }
        let naming =
            text.lines().zip(1usize..).filter(|(text, _)| text.split(|it| !is_name_part(it)).any(|it| it == name));
        let is_comment = |text: &str| ["//", "*", "/*", "# "].iter().any(|mark| text.trim_start().starts_with(mark));
        let code = naming.filter(|(text, _)| !is_comment(text));
        // Lines move as files are edited, so the cited one only says which mention is meant.
        Ok(match (code.min_by_key(|(_, number)| number.abs_diff(line.unwrap_or(1))), self.on_classpath()) {
            (None, _) => Wrong {
                why: format!("`{name}` is not in the code of {path}"),
                fix: "cite the file that declares it".into(),
            },
            (Some(_), real @ Found { .. }) if self.symbol.contains('.') => real,
            (Some((text, _)), _) => Found { signatures: vec![text.trim().chars().take(MAX_QUOTED_CHARS).collect()] },
        })
    }

    /// Judges a citation of a path in a sources jar, as `gatewalk api --source` prints it.
    fn in_sources_jar(&self, path: &str) -> Result<Confirmation> {
        let name = Path::new(path).file_name().unwrap_or_default().to_string_lossy();
        if let Ok(Answer::Found(declarations)) = self.pinned.look_up(self.symbol) {
            let is_in_file = |declaration: &Declaration| {
                let jar = self.pinned.classpath.entry(&declaration.archive)?.find_sources(&self.cache.caches)?;
                Some(library::source(&jar, declaration).ok()??.lines().next()?.contains(&*name))
            };
            if declarations.iter().any(|declaration| is_in_file(declaration) == Some(true)) {
                return Ok(found(&declarations));
            }
        }
        Ok(Wrong {
            why: format!("there is no file {path}"),
            fix: "cite a file by its path from the project's root, a URL, or GROUP:NAME:VERSION".into(),
        })
    }
}

#[cfg(test)]
#[path = "../../../../tests/cli/api/archives.rs"]
mod archives;

#[cfg(test)]
mod tests {
    use super::archives::jar;
    use super::*;
    use crate::api::classpath::Caches;

    #[test]
    fn evidence_counts_only_where_the_symbol_is_in_the_pinned_version() {
        let temp = tempfile::tempdir().unwrap();
        let (root, maven) = (temp.path().join("project"), temp.path().join("maven"));
        let write = |path: std::path::PathBuf, bytes: &[u8]| fs::write_atomic(&path, bytes).unwrap();
        write(maven.join("org/acme/http/2.0/http-2.0.jar"), &jar(&["acme.http.Client send"]));
        write(maven.join("org/acme/http/1.0/http-1.0.jar"), &jar(&["acme.http.Client send call"]));
        write(maven.join("org/other/json/1.0/json-1.0.jar"), &jar(&["other.json.Parser parse"]));
        write(root.join("build.gradle"), b"dependencies {\n api 'org.acme:http:2.0'\n api 'org.other:json:1.0'\n}");
        write(root.join("src/Cart.kt"), b"// fun clear()\nfun total(): Int\n");
        write(root.join("spec.md"), b"- `Cart.total` - source: spec.md");
        let (folder, index) = (temp.path().join("state"), temp.path().join("index"));
        let cache = ApiCache { root, folder, index, caches: Caches::of_maven(maven) };

        let (artifact, source) =
            (|text: &str| Evidence::Artifact(text.into()), |text: &str| Evidence::Source(text.into()));
        for (symbol, evidence, start, holds) in [
            ("Client.send", artifact("`org.acme:http:2.0` (seen)"), "Found", "fun send()"),
            ("Client.send", source("org.acme:http:2.0:sources"), "Found", "import acme.http.Client"),
            ("Client.send", Evidence::Docs, "Found", "fun send()"),
            ("Client.call", artifact("org.acme:http:1.0"), "Wrong", "cite org.acme:http:2.0"),
            ("Client.send", artifact("org.acme:http"), "Wrong", "cite org.acme:http:2.0"),
            ("Client.sendAll", artifact("org.acme:http:2.0"), "Wrong", "acme.http.Client.send"),
            ("Parser.parse", artifact("org.acme:http:2.0"), "Wrong", "it is in org.other:json:1.0"),
            ("Client.call", Evidence::Docs, "Unknown", "no usable"),
            ("Thing", artifact("org.new:thing:3"), "Unknown", "dependency:get -Dartifact=org.new:thing:3"),
            ("debounce", artifact("lodash@4.17.21"), "Unknown", "not a Maven coordinate"),
            ("acme.http.Client.call", source("https://example.com/Client.java"), "Wrong", "no usable"),
            ("os.path.join", source("[here](https://example.com/path.py)"), "Unknown", "was not opened"),
            ("Cart.total()", source("src/Cart.kt:2:5"), "Found", "fun total(): Int"),
            ("Cart.clear", source("src/Cart.kt#L1"), "Wrong", "not in the code"),
            ("Basket.total", source("src/Cart.kt"), "Wrong", "does not mention `Basket`"),
            ("Cart.total", source("spec.md"), "Wrong", "is a document"),
            ("Cart.total", source("src/Basket.kt"), "Wrong", "there is no file"),
        ] {
            let answer = format!("{:?}", confirm_at(&cache, symbol, &evidence).unwrap());
            assert!(answer.starts_with(start) && answer.contains(holds), "{symbol} {evidence:?}: {answer}");
        }
    }
}
