//! The real names closest to one that does not exist.

use std::collections::{BTreeSet, HashSet};

use super::Library;
use super::declaration::{Declaration, Kind, last_part};
use super::find::normal;

const SHOWN: usize = 5;
/// How many alike names are looked up to see whether they are usable.
const MAX_CANDIDATES: usize = 40;

impl Library {
    /// Usable qualified names, the likeliest first.
    pub fn nearest(&self, symbol: &str) -> Vec<String> {
        let Ok(symbol) = normal(symbol) else { return Vec::new() };
        let (owner, name) = symbol.rsplit_once('.').unwrap_or(("", &symbol));
        let classes = if owner.is_empty() { Vec::new() } else { self.owners(owner) };
        let members = classes.iter().flat_map(|class| self.reachable_members(class, |_| true));
        let mut found: Vec<_> = members.filter(|member| member.kind != Kind::Constructor).collect();
        for alike in self.alike_names(name) {
            found.extend(self.offered(&if classes.is_empty() { alike } else { format!("{owner}.{alike}") }));
        }
        if classes.is_empty() && last_part(owner).starts_with(char::is_uppercase) {
            // The typo may be in the class's name.
            for alike in self.alike_names(last_part(owner)) {
                found.extend(self.offered(&format!("{alike}.{name}")));
            }
        }
        let rank = |found: &Declaration| {
            Some(likeness(name, found.short_name())? + strsim::sorensen_dice(&symbol, &found.name) / 10.0)
        };
        let mut ranked: Vec<_> = found
            .iter()
            .filter(|found| found.is_offered())
            .filter_map(|found| Some((rank(found)?, &found.name)))
            .collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut seen = HashSet::new();
        ranked.into_iter().filter(|(_, name)| seen.insert(*name)).take(SHOWN).map(|(_, name)| name.clone()).collect()
    }

    fn alike_names(&self, typed: &str) -> Vec<String> {
        let mut names = BTreeSet::new();
        for index in &self.indexes {
            index.each_short_name(|name| {
                if likeness(typed, name).is_some() {
                    names.insert(name.to_owned());
                }
            });
        }
        ranked(typed, names).take(MAX_CANDIDATES).collect()
    }
}

pub fn most_alike(typed: &str, names: BTreeSet<String>) -> Vec<String> {
    ranked(typed, names).take(SHOWN).collect()
}

fn ranked(typed: &str, names: BTreeSet<String>) -> impl Iterator<Item = String> {
    let mut ranked: Vec<_> = names.into_iter().filter_map(|name| Some((likeness(typed, &name)?, name))).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked.into_iter().map(|(_, name)| name)
}

/// How alike two names are; `None` if they are not. A name that holds the other counts, as `bodyAsText` does for
/// `text`.
fn likeness(typed: &str, real: &str) -> Option<f64> {
    if typed == real {
        return Some(1.1);
    }
    let (typed, real) = (typed.to_lowercase(), real.to_lowercase());
    let (short, long) = if typed.len() < real.len() { (&typed, &real) } else { (&real, &typed) };
    let held = if short.len() >= 4 && long.contains(short.as_str()) { 0.81 } else { 0.0 };
    Some(strsim::jaro_winkler(&typed, &real).max(held)).filter(|likeness| *likeness > 0.8)
}
