//! Gradle's and Maven's folders of downloaded artifacts.

use std::path::PathBuf;

use anyhow::Result;
use gatewalk_sys::fs;
use gatewalk_sys::home::user_dir;

use super::{list, path_from_env, pom};
use crate::api::coordinate::Coordinate;

#[derive(Clone, Debug)]
pub struct Caches {
    gradle: Vec<PathBuf>,
    maven: PathBuf,
}

impl Caches {
    pub fn locate() -> Result<Self> {
        let home = user_dir()?;
        let own = path_from_env("GRADLE_USER_HOME").unwrap_or_else(|| home.join(".gradle")).join("caches");
        let gradle = [Some(own), path_from_env("GRADLE_RO_DEP_CACHE")].into_iter().flatten();
        let from_options = || {
            let options = ["MAVEN_ARGS", "MAVEN_OPTS"].iter().filter_map(|name| std::env::var(name).ok());
            let mut words = options.flat_map(|options| shlex::split(&options).unwrap_or_default());
            words.find_map(|word| word.strip_prefix("-Dmaven.repo.local=").map(String::from))
        };
        let from_settings = || pom::local_repository(&fs::read_text(&home.join(".m2/settings.xml")).ok()??);
        let maven = from_options().or_else(from_settings).unwrap_or_else(|| "${user.home}/.m2/repository".into());
        Ok(Self {
            gradle: gradle.map(|caches| caches.join("modules-2/files-2.1")).collect(),
            maven: maven.replace("${user.home}", &home.to_string_lossy()).into(),
        })
    }

    #[cfg(test)]
    pub fn of_maven(repository: PathBuf) -> Self {
        Self { gradle: Vec::new(), maven: repository }
    }

    /// The folders that change when `artifact` is downloaded; Maven's is the last.
    pub(super) fn folders(&self, artifact: &Coordinate) -> Vec<PathBuf> {
        let Coordinate { module, version } = artifact;
        let groups = self.gradle.iter().map(|cache| cache.join(&module.group));
        let groups = groups.chain([self.maven.join(module.group.replace('.', "/"))]);
        groups.map(|group| group.join(&module.name).join(version)).collect()
    }

    /// Every cached file of `artifact`, with its name. Gradle keeps each in a folder named by its hash.
    pub(super) fn files(&self, artifact: &Coordinate) -> Vec<(String, PathBuf)> {
        let mut folders = self.folders(artifact);
        let maven = folders.pop();
        let hashed = folders.iter().flat_map(|folder| list(folder)).map(|(_, hashed)| hashed);
        hashed.chain(maven).flat_map(|folder| list(&folder)).collect()
    }

    pub(super) fn file_ending(&self, artifact: &Coordinate, end: &str) -> Option<PathBuf> {
        self.files(artifact).into_iter().find(|(name, _)| name.ends_with(end)).map(|(_, file)| file)
    }

    pub fn sources(&self, artifact: &Coordinate) -> Option<PathBuf> {
        let is_sources = |name: &str| name.ends_with("-sources.jar") && !name.ends_with("-samples-sources.jar");
        self.files(artifact).into_iter().find(|(name, _)| is_sources(name)).map(|(_, file)| file)
    }
}
