//! Maven coordinates, and the order of their versions.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A library, whatever its version.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Module {
    pub group: String,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Coordinate {
    pub module: Module,
    pub version: String,
}

/// Whether `text` can be a part of a coordinate. Parts become folder names and words of a suggested command.
fn is_part(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphanumeric())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-+".contains(letter))
}

impl Module {
    pub fn new(group: &str, name: &str) -> Option<Self> {
        (is_part(group) && is_part(name)).then(|| Self { group: group.into(), name: name.into() })
    }

    /// The library at `version`; `None` for a range or a dynamic version, which only the build tool can settle.
    pub fn at(&self, version: &str) -> Option<Coordinate> {
        let version = version.strip_prefix('[').and_then(|exact| exact.strip_suffix(']')).unwrap_or(version);
        let fixed = is_part(version) && !version.ends_with('+') && !version.starts_with("latest.");
        fixed.then(|| Coordinate { module: self.clone(), version: version.into() })
    }

    pub fn is_bom(&self) -> bool {
        self.name.split('-').any(|word| word == "bom")
    }

    /// Whether to look in Google's repository as well as in Maven Central.
    fn is_googles(&self) -> bool {
        let groups = ["androidx.", "com.android.", "com.google.android.", "com.google.firebase.", "com.google.mlkit."];
        groups.iter().any(|start| format!("{}.", self.group).starts_with(start))
    }

    /// The group and the name that a multiplatform library shares with its variants.
    pub fn family(&self) -> (&str, &str) {
        let stem = ["-jvm", "-android", "-desktop"].iter().find_map(|end| self.name.strip_suffix(end));
        (&self.group, stem.unwrap_or(&self.name))
    }
}

impl Coordinate {
    pub fn with_suffix(&self, suffix: &str) -> Self {
        let module = Module { group: self.module.group.clone(), name: format!("{}{suffix}", self.module.name) };
        Self { module, version: self.version.clone() }
    }

    pub fn fetch_command(&self) -> String {
        if self.module.is_bom() {
            format!("{} -Dartifact={self}:pom", self.maven_get())
        } else if self.module.is_googles() {
            // Only the artifact's pom tells whether it is an aar or a jar.
            ["aar", "jar"]
                .map(|kind| format!("{} -Dtransitive=false -Dartifact={self}:{kind}", self.maven_get()))
                .join(" || ")
        } else {
            format!("{} -Dartifact={self}", self.maven_get())
        }
    }

    fn maven_get(&self) -> String {
        let repository = if self.module.is_googles() { " -DremoteRepositories=https://maven.google.com" } else { "" };
        format!("mvn dependency:get{repository}")
    }

    pub fn fetch_sources_command(&self) -> String {
        format!("{} -Dtransitive=false -Dartifact={self}:jar:sources", self.maven_get())
    }
}

impl FromStr for Coordinate {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parsed = match text.trim().split(':').collect::<Vec<_>>()[..] {
            [group, name, version] => Module::new(group, name).and_then(|module| module.at(version)),
            _ => None,
        };
        parsed.ok_or_else(|| format!("`{text}` is not GROUP:NAME:VERSION with one exact version"))
    }
}

impl TryFrom<String> for Coordinate {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Coordinate> for String {
    fn from(coordinate: Coordinate) -> Self {
        coordinate.to_string()
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.group, self.name)
    }
}

impl fmt::Display for Coordinate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.module, self.version)
    }
}

/// The variants are in Gradle's order: `1.0-rc1` < `1.0` < `1.0.1`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum VersionPart {
    Qualifier(u8, String),
    End,
    Number(u64),
}

fn version_parts(version: &str) -> Vec<VersionPart> {
    let runs = version.split(['.', '-', '_', '+']).flat_map(|part| {
        part.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).map(String::from_utf8_lossy)
    });
    let part = |run: &str| {
        let run = run.to_lowercase();
        let late = ["rc", "snapshot", "final", "ga", "release", "sp"].iter().position(|word| *word == run);
        let rank = late.map_or(u8::from(run != "dev"), |at| at as u8 + 2);
        run.parse().map_or(VersionPart::Qualifier(rank, run), VersionPart::Number)
    };
    runs.map(|run| part(&run)).chain([VersionPart::End]).collect()
}

pub fn compare_versions(a: &str, b: &str) -> Ordering {
    version_parts(a).cmp(&version_parts(b))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_ordered_as_gradle_orders_them() {
        let rising = ["1.0-dev", "1.0-alpha2", "1.0-alpha10", "1.0-beta01", "1.0-RC1", "1.0", "1.0.1", "1.9", "1.10"];
        for pair in rising.windows(2) {
            assert_eq!(compare_versions(pair[0], pair[1]), Ordering::Less, "{pair:?}");
        }
    }

    #[test]
    fn a_coordinate_is_never_a_path_a_range_or_a_command() {
        for text in ["a:b", "..:b:1", "a:b/c:1", "a:b:1.+", "a:b:[1,2)", "a:b:1;ls", "a:b:latest.release", "a:b:$v"] {
            assert!(text.parse::<Coordinate>().is_err(), "{text}");
        }
        assert_eq!("a.b:c-d:[1.2]".parse::<Coordinate>().unwrap().to_string(), "a.b:c-d:1.2");
    }
}
