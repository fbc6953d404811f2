//! The skills that a source offers, and choosing among them by name.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use gatewalk_sys::error::{Problem, nearest};
use gatewalk_sys::home::Home;
use gatewalk_sys::{fs, text};
use itertools::Itertools;

use super::Fetched;
use super::marketplace::{self, Place, Plugin};
use crate::hosts::Host;
use crate::hosts::skills::SKILL_FILE;
use crate::rules::{self, Contents, Pin};
use crate::skills::check;
use crate::skills::layer::is_litter;

/// What a plugin may hold besides skills.
const PLUGIN_PARTS: [(&str, &str); 4] =
    [("hooks/", "hooks"), ("agents/", "agents"), ("commands/", "commands"), (".mcp.json", "MCP servers")];

/// A skill's folder, not yet read whole.
#[derive(Clone)]
pub struct Offer {
    pub name: String,
    pub description: String,
    /// It is empty for a source that is one skill.
    folder: String,
}

pub struct Catalog {
    contents: Contents,
    /// With the one to prefer first, where several have a name.
    offers: Vec<Offer>,
    plugins: Vec<Plugin>,
    pub notes: Vec<String>,
}

/// The address that `OWNER/NAME` stands for.
pub fn github_address(text: &str) -> Option<String> {
    regex!(r"^\w[\w-]*/\w[\w.-]*$").is_match(text).then(|| format!("https://github.com/{text}"))
}

/// What a person means by `typed`: a folder, `OWNER/NAME`, a git URL, or the page of a folder on GitHub.
pub fn source(typed: &str, reference: Option<String>, dir: &Path) -> Pin {
    let typed = typed.trim();
    let page = regex!(r"^(https://github\.com/[^/]+/[^/]+)/(?:tree|blob)/([^/]+)/?(.*?)(?:/?SKILL\.md|/)?$");
    if let Some((_, [source, branch, path])) = page.captures(typed).map(|found| found.extract()) {
        return Pin { reference: reference.or(Some(branch.into())), path: Some(path.into()), ..Pin::of(source) };
    }
    let address = github_address(typed).filter(|_| !dir.join(typed).exists());
    let folder = typed.strip_suffix(SKILL_FILE).filter(|_| dir.join(typed).is_file());
    Pin { reference, ..Pin::of(address.as_deref().or(folder).unwrap_or(typed)) }
}

impl Catalog {
    /// With a `path` in `wanted`, only the skills below it are offered.
    pub fn open(home: &Home, wanted: &Pin, base: &Path, root: &Path) -> Result<Self> {
        let contents = Contents::latest(home, wanted, base, root)?;
        let (mut notes, within) = (contents.notes.clone(), wanted.folder()?.unwrap_or_default());
        let plugins = marketplace::plugins(&contents).inspect_err(|error| notes.push(format!("{error:#}")));
        let plugins = plugins.ok().filter(|_| within.is_empty()).unwrap_or_default();
        let offers = offers(&contents)?.into_iter().filter(|offer| is_within(&offer.folder, &within)).collect();
        let catalog = Self { contents, offers, plugins, notes };
        if catalog.choices().is_empty() {
            marketplace::plugins(&catalog.contents)?;
            let problem = Problem::new(format!("there is no skill in what comes {}", catalog.contents.pin));
            return Err(problem.hint(format!("a skill is a folder with a {SKILL_FILE}; check --ref")).into());
        }
        Ok(catalog)
    }

    /// The names of the skills that lie in the source itself.
    pub fn skills(&self) -> Vec<String> {
        self.offers.iter().map(|offer| offer.name.clone()).unique().collect()
    }

    /// Each skill, and each plugin that lies in another repository, with its description.
    pub fn choices(&self) -> Vec<(&str, &str)> {
        let skills = self.offers.iter().map(|it| (it.name.as_str(), it.description.as_str()));
        let elsewhere = self.plugins.iter().filter(|it| matches!(it.place, Place::Elsewhere(_)));
        let all = skills.chain(elsewhere.map(|it| (it.name.as_str(), it.description.as_str())));
        all.unique_by(|(name, _)| *name).collect()
    }

    /// Reads what `name` stands for: a skill, a skill's folder, a plugin, or `PLUGIN:SKILL`.
    pub fn take(&mut self, home: &Home, root: &Path, name: &str) -> Result<Vec<Fetched>> {
        let is_it = |offer: &&Offer| offer.name == name || (!name.is_empty() && offer.folder == name.trim_matches('/'));
        if let Some(offer) = self.offers.iter().find(is_it) {
            let holder = self.plugins.iter().find(|it| matches!(it.place, Place::Here) && it.holds(offer));
            let note = holder.map(|plugin| parts_left_out(plugin, &self.contents)).transpose()?.flatten();
            self.notes.extend(note.filter(|note| !self.notes.contains(note)));
            return Ok(vec![offer.read(&self.contents)?]);
        }
        let (plugin, skill) = name.split_once(':').map_or((name, None), |(plugin, skill)| (plugin, Some(skill)));
        let Some(plugin) = self.plugins.iter().find(|it| it.name == plugin) else {
            let names = self.choices().into_iter().map(|(name, _)| name).collect_vec();
            // The name may be that of a plugin in a marketplace that cannot be read.
            marketplace::plugins(&self.contents)?;
            return Err(no_such_skill(name, &self.contents.pin, &names).into());
        };
        let elsewhere = match &plugin.place {
            Place::Here => None,
            Place::Elsewhere(pin) if is_online(&self.contents.pin) && !is_online(pin) => {
                return Err(Problem::new(format!("the plugin {name} points at a folder of this machine")).into());
            }
            Place::Elsewhere(pin) => Some(Contents::latest(home, pin, root, root)?),
            Place::Other(kind) => {
                let problem = Problem::new(format!("the plugin {name} comes from {kind}, and not from git"));
                return Err(problem.hint("download it, and name its folder").into());
            }
        };
        let contents = elsewhere.as_ref().unwrap_or(&self.contents);
        let held = offers(contents)?.into_iter().filter(|it| plugin.holds(it)).unique_by(|it| it.name.clone());
        let (chosen, others): (Vec<_>, Vec<_>) = held.partition(|offer| skill.is_none_or(|name| offer.name == name));
        if chosen.is_empty() {
            let names = others.iter().map(|offer| offer.name.as_str()).collect_vec();
            return Err(no_such_skill(skill.unwrap_or(name), &contents.pin, &names).into());
        }
        self.notes.extend(parts_left_out(plugin, contents)?.filter(|note| !self.notes.contains(note)));
        chosen.iter().map(|offer| offer.read(contents)).collect()
    }
}

/// The skill `name`: in `folder` if it is still there, and otherwise wherever it lies now.
pub fn find(contents: &Contents, name: &str, folder: Option<&str>) -> Result<Fetched> {
    let offers = offers(contents)?;
    let named = offers.iter().filter(|offer| offer.name == name);
    let offer = named.min_by_key(|offer| offer.folder != folder.unwrap_or_default());
    let names = || offers.iter().map(|offer| offer.name.as_str()).collect_vec();
    offer.ok_or_else(|| no_such_skill(name, &contents.pin, &names()))?.read(contents)
}

impl Offer {
    fn read(&self, contents: &Contents) -> Result<Fetched> {
        Fetched::read(contents, &self.name, Some(self.folder.as_str()).filter(|folder| !folder.is_empty()))
    }
}

impl Plugin {
    fn holds(&self, offer: &Offer) -> bool {
        self.skills.iter().any(|folder| is_within(&offer.folder, folder))
    }
}

fn offers(contents: &Contents) -> Result<Vec<Offer>> {
    // Many repositories keep their skills where a host looks for them.
    let is_hosts = |part: &str| Host::ALL.iter().any(|host| host.skills_dir().split('/').next() == Some(part));
    let paths = contents.paths()?;
    let mains = paths.iter().map(|path| (path.rsplit_once('/').unwrap_or(("", path)), path));
    let mains = mains.filter(|((folder, file), _)| {
        file.eq_ignore_ascii_case(SKILL_FILE) && folder.split('/').all(|part| !is_litter(part) || is_hosts(part))
    });
    let mains = mains.map(|((folder, _), path)| (folder, path)).collect_vec();
    let folders: BTreeSet<_> = mains.iter().map(|(folder, _)| *folder).collect();
    let is_part_of_another = |folder: &str| fs::folders_above(folder).any(|it| !it.is_empty() && folders.contains(it));
    let mut offers = Vec::new();
    for (folder, path) in mains.iter().filter(|(folder, _)| !is_part_of_another(folder)) {
        let skill = contents.text(path)?.and_then(|text| check::document(path, &text).ok()).unwrap_or_default();
        // A repository's name says little, so a skill at its top goes by its own.
        let name = match folder.rsplit('/').next().filter(|name| !name.is_empty()) {
            None if check::is_name(skill.name()) => skill.name(),
            name => name.unwrap_or(contents.name()),
        };
        let description = text::one_line(skill.description());
        offers.push(Offer { name: name.into(), description, folder: folder.to_string() });
    }
    offers.sort_by_cached_key(|it| (it.name.clone(), rules::is_hidden(&it.folder), it.folder.len()));
    Ok(offers)
}

fn is_within(folder: &str, above: &str) -> bool {
    Path::new(folder).starts_with(above)
}

fn is_online(pin: &Pin) -> bool {
    matches!(rules::source::Source::parse(&pin.source, Path::new("")), Ok(rules::source::Source::Remote(url)) if !url.starts_with("file:"))
}

fn parts_left_out(plugin: &Plugin, contents: &Contents) -> Result<Option<String>> {
    let paths = contents.paths()?;
    let has = |part: &str| paths.iter().any(|path| Path::new(path).starts_with(Path::new(&plugin.folder).join(part)));
    let parts = PLUGIN_PARTS.iter().filter(|(part, _)| has(part)).map(|(_, name)| name).join(", ");
    Ok((!parts.is_empty()).then(|| format!("the plugin {} also has {parts}, which are not installed", plugin.name)))
}

fn no_such_skill(name: &str, pin: &Pin, names: &[&str]) -> Problem {
    let fix = match nearest(name, names.iter().copied()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None if names.is_empty() => "it holds no skill at all".into(),
        None => format!("it has {}", text::short_list(names)),
    };
    Problem::new(format!("there is no skill `{name}` in what comes {pin}")).hint(fix)
}
