//! A `pom.xml`, with what it inherits from its parents and imports from BOMs.

use std::collections::BTreeMap;
use std::rc::Rc;

use gatewalk_sys::xml::parse;
use roxmltree::Node;

use super::DependencyRequest;
use crate::api::coordinate::{Coordinate, Module};

/// The longest chain of parents or of imports that is followed. Real ones have under ten links; a cycle has no end.
const MAX_CHAIN: usize = 32;
const MAX_VALUE_BYTES: usize = 4096;

/// A dependency as it is written, so its values may hold `${...}`.
#[derive(Clone, Debug, Default)]
struct Dependency {
    fields: BTreeMap<String, String>,
    exclusions: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Pom {
    parent: Option<[String; 3]>,
    properties: BTreeMap<String, String>,
    dependencies: Vec<Dependency>,
    managed: Vec<Dependency>,
}

/// A pom with its parents, properties and managed versions applied.
#[derive(Debug, Default)]
pub struct Effective {
    pub has_archive: bool,
    /// What the pom's users get.
    pub exported: Vec<DependencyRequest>,
    /// Test, provided and optional dependencies.
    pub private: Vec<DependencyRequest>,
    pub managed: BTreeMap<Module, String>,
    /// The scope of each managed library.
    scopes: BTreeMap<Module, String>,
    /// Parents and BOMs that are not in the cache.
    pub absent: Vec<Coordinate>,
    pub unread: Vec<String>,
}

/// Where parents and BOMs come from.
pub trait Poms {
    fn pom(&self, artifact: &Coordinate) -> Option<Rc<Pom>>;
    fn bom(&self, artifact: &Coordinate, depth: usize) -> Option<Rc<Effective>>;
}

/// The elements at a path of names such as `dependencies/dependency`; `*` is any name.
fn below<'a, 'text>(node: Node<'a, 'text>, path: &str) -> Vec<Node<'a, 'text>> {
    path.split('/').fold(vec![node], |nodes, name| {
        let children = nodes.iter().flat_map(Node::children).filter(Node::is_element);
        children.filter(|child| name == "*" || child.tag_name().name() == name).collect()
    })
}

fn content(node: Node) -> String {
    node.children().filter(Node::is_text).filter_map(|text| text.text()).collect::<String>().trim().into()
}

fn field(node: Node, path: &str) -> Option<String> {
    below(node, path).first().map(|found| content(*found))
}

fn fields(node: Node, path: &str) -> impl Iterator<Item = (String, String)> {
    below(node, path).into_iter().map(|field| (field.tag_name().name().into(), content(field)))
}

/// The `localRepository` of Maven's `settings.xml`.
pub fn local_repository(settings: &str) -> Option<String> {
    field(parse(settings).ok()?.root_element(), "localRepository").filter(|path| !path.is_empty())
}

/// The XML of each repository that a pom names, by its id.
pub fn repositories(pom: &str) -> BTreeMap<String, String> {
    let Ok(document) = parse(pom) else { return BTreeMap::new() };
    let nodes = below(document.root_element(), "repositories/repository");
    let by_id = nodes.iter().filter_map(|node| Some((field(*node, "id")?, document.input_text()[node.range()].into())));
    by_id.collect()
}

impl Pom {
    pub fn parse(text: &str) -> Result<Self, String> {
        let document = parse(text)?;
        let project = document.root_element();
        if project.tag_name().name() != "project" {
            return Err("the outermost element is not <project>".into());
        }
        let parent = ["groupId", "artifactId", "version"].map(|name| field(project, &format!("parent/{name}")));
        let mut pom = Self::default();
        let mut profiles = below(project, "profiles/profile");
        profiles.retain(|profile| field(*profile, "activation/activeByDefault").is_some_and(|on| on == "true"));
        for part in [project].into_iter().chain(profiles) {
            pom.properties.extend(fields(part, "properties/*"));
            pom.dependencies.extend(below(part, "dependencies/dependency").into_iter().map(Dependency::read));
            let managed = below(part, "dependencyManagement/dependencies/dependency");
            pom.managed.extend(managed.into_iter().map(Dependency::read));
        }
        for (name, inherited) in ["groupId", "artifactId", "version"].iter().zip(&parent) {
            let own = field(project, name).or(inherited.clone());
            pom.properties.extend(own.map(|value| (format!("project.{name}"), value)));
            pom.properties.extend(inherited.clone().map(|value| (format!("project.parent.{name}"), value)));
        }
        pom.properties.insert("project.packaging".into(), field(project, "packaging").unwrap_or_default());
        if let [Some(group), Some(name), Some(version)] = parent {
            pom.parent = Some([group, name, version]);
        }
        Ok(pom)
    }

    pub fn module(&self) -> Option<Module> {
        Module::new(self.properties.get("project.groupId")?, self.properties.get("project.artifactId")?)
    }

    fn fill(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for _ in 0..MAX_CHAIN {
            let Some((before, (name, after))) = text.split_once("${").and_then(|(a, b)| Some((a, b.split_once('}')?)))
            else {
                break;
            };
            let long = || self.properties.get(&format!("project.{}", name.trim_start_matches("pom.")));
            match self.properties.get(name).or_else(long).filter(|_| text.len() < MAX_VALUE_BYTES) {
                Some(value) => text = format!("{before}{value}{after}"),
                None => break,
            }
        }
        text
    }

    fn value(&self, dependency: &Dependency, name: &str) -> String {
        dependency.fields.get(name).map(|text| self.fill(text)).unwrap_or_default()
    }

    fn module_of(&self, dependency: &Dependency) -> Option<Module> {
        Module::new(&self.value(dependency, "groupId"), &self.value(dependency, "artifactId"))
    }

    /// This pom followed by its ancestors, since the first value of anything wins.
    fn with_parents(&self, poms: &impl Poms, absent: &mut Vec<Coordinate>) -> Self {
        let mut merged = self.clone();
        for _ in 0..MAX_CHAIN {
            let Some([group, name, version]) = merged.parent.take() else { break };
            let Some(module) = Module::new(&group, &name) else { break };
            // A parent inside the project is found by its name, and may itself define `${revision}`.
            let artifact = module.at(&merged.fill(&version)).unwrap_or(Coordinate { module, version: "0".into() });
            let Some(parent) = poms.pom(&artifact) else {
                absent.push(artifact);
                break;
            };
            for (name, value) in &parent.properties {
                merged.properties.entry(name.clone()).or_insert_with(|| value.clone());
            }
            merged.dependencies.extend_from_slice(&parent.dependencies);
            merged.managed.extend_from_slice(&parent.managed);
            merged.parent = parent.parent.clone();
        }
        merged
    }

    pub fn effective(&self, poms: &impl Poms, depth: usize) -> Effective {
        let mut result = Effective { has_archive: self.fill("${project.packaging}") != "pom", ..Effective::default() };
        let pom = self.with_parents(poms, &mut result.absent);
        let mut imports = Vec::new();
        for (module, entry) in pom.managed.iter().filter_map(|entry| Some((pom.module_of(entry)?, entry))) {
            let (version, scope) = (pom.value(entry, "version"), pom.value(entry, "scope"));
            if scope == "import" {
                imports.extend(module.at(&version).filter(|_| depth < MAX_CHAIN));
            } else {
                result.scopes.entry(module.clone()).or_insert(scope);
                result.managed.entry(module).or_insert(version);
            }
        }
        for import in imports {
            let bom = poms.bom(&import, depth + 1);
            result.absent.extend(bom.as_ref().map_or(vec![import], |bom| bom.absent.clone()));
            for (module, version) in bom.iter().flat_map(|bom| &bom.managed) {
                result.managed.entry(module.clone()).or_insert_with(|| version.clone());
            }
            for (module, scope) in bom.iter().flat_map(|bom| &bom.scopes) {
                result.scopes.entry(module.clone()).or_insert_with(|| scope.clone());
            }
        }
        for dependency in &pom.dependencies {
            let given = |name| Some(pom.value(dependency, name)).filter(|value| !value.is_empty());
            let is_plain = given("classifier").is_none() && given("type").is_none_or(|kind| kind != "test-jar");
            let Some(module) = pom.module_of(dependency).filter(|_| is_plain) else {
                result.unread.push(["groupId", "artifactId"].map(|name| pom.value(dependency, name)).join(":"));
                continue;
            };
            let version = given("version").or_else(|| result.managed.get(&module).cloned());
            let scope = given("scope").or_else(|| result.scopes.get(&module).cloned()).unwrap_or_default();
            let is_exported = matches!(&*scope, "" | "compile" | "runtime")
                && given("optional").is_none_or(|optional| optional != "true");
            let (compile, exclusions) = (scope != "runtime", dependency.exclusions.clone());
            let request =
                DependencyRequest { compile, exclusions, ..DependencyRequest::new(module, version.as_deref()) };
            if is_exported { &mut result.exported } else { &mut result.private }.push(request);
        }
        result
    }
}

impl Dependency {
    fn read(node: Node) -> Self {
        let pattern = |node| Some(format!("{}:{}", field(node, "groupId")?, field(node, "artifactId")?));
        let exclusions = below(node, "exclusions/exclusion").into_iter().filter_map(pattern).collect();
        Self { fields: fields(node, "*").collect(), exclusions }
    }
}
