//! A ticket's key, in what someone has typed or pasted.

use crate::Repository;
use crate::address::Address;

/// The key in `app-12`, or in a web address on one of `hosts`.
pub fn lettered_key(word: &str, hosts: &[&str]) -> Option<String> {
    if word.contains('/') && !hosts.contains(&&*Address::of_site(word.split('#').next()?)?.host) {
        return None;
    }
    let word = word.split_once("selectedIssue=").map_or(Some(word), |(_, rest)| rest.split('&').next())?;
    let (project, number) =
        word.split(['?', '#']).next()?.trim_end_matches('/').rsplit('/').next()?.rsplit_once('-')?;
    let is_project =
        project.starts_with(char::is_alphabetic) && project.chars().all(|c| c.is_alphanumeric() || c == '_');
    Some(format!("{}-{}", project.to_uppercase(), number.parse::<u64>().ok()?)).filter(|_| is_project)
}

/// The key in `12`, `#12`, `GH-12`, or in the web address of an issue of this repository.
pub fn numbered_key(word: &str, prefix: &str, Repository { at, .. }: &Repository) -> Option<String> {
    let word = word.to_uppercase();
    let number = match word.split_once(&format!("/{}/{}/", at.owner, at.name).to_uppercase()) {
        Some((site, rest)) if Address::of_site(site)?.host == at.site.host => {
            let rest = rest.trim_start_matches("-/").split(['?', '#']).next()?.trim_end_matches('/');
            rest.strip_prefix("ISSUES/").or(rest.strip_prefix("WORK_ITEMS/"))?
        }
        Some(_) => return None,
        None => word.strip_prefix(prefix).unwrap_or(word.trim_start_matches('#')),
    };
    Some(format!("{prefix}{}", number.parse::<u64>().ok()?))
}

pub fn number(key: &str) -> &str {
    key.rsplit('-').next().unwrap_or(key)
}
