//! The launcher for real projects: Gradle builds what the module's unit tests would run on.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use gatewalk_jvm::api::classpath::ApiCache;
use gatewalk_jvm::api::errors;
use gatewalk_jvm::api::library::read_entry;
use gatewalk_jvm::build::gradle::init_script_args;
use gatewalk_jvm::build::properties;
use gatewalk_sys::error::Problem;
use gatewalk_sys::fs;
use gatewalk_sys::process::with_path;
use serde::Deserialize;

use super::module_cache::ModuleCache;
use super::{BuildOutput, fingerprint, tools};

const TEST_CONFIG: &str = "com/android/tools/test_config.properties";

pub struct Gradle<'a> {
    pub program: PathBuf,
    pub module: PathBuf,
    pub root: PathBuf,
    pub variant: Option<&'a str>,
}

/// What `init.gradle` writes.
#[derive(Deserialize)]
struct GradleReport {
    classpath: Vec<PathBuf>,
    /// The folders of all modules and included builds.
    folders: Vec<PathBuf>,
}

impl Gradle<'_> {
    pub fn build(&self, source_set: &Path, module_cache: &ModuleCache) -> Result<BuildOutput> {
        let report = self.ask(source_set, module_cache)?;
        let config = report.classpath.iter().find_map(|entry| test_config(entry)).ok_or_else(|| {
            Problem::new(format!("the build of {} gives its unit tests no resources", self.module.display()))
                .hint("set `android.testOptions.unitTests.isIncludeAndroidResources = true` in the module")
        })?;
        let config = properties::read(&config);
        let named = |key: &str| {
            let value = config.get(key).with_context(|| format!("the Android plugin's {TEST_CONFIG} has no {key}"))?;
            module_cache.keep(&self.module.join(value))
        };
        let is_ours = |entry: &Path| report.folders.iter().any(|folder| entry.starts_with(folder));
        let entries = report.classpath.iter().filter(|entry| entry.exists() && !is_replaced(entry));
        let classpath = entries.map(|entry| if is_ours(entry) { module_cache.keep(entry) } else { Ok(entry.clone()) });
        let outside = report.folders.iter().filter(|folder| !folder.starts_with(&self.root));
        Ok(BuildOutput {
            classpath: classpath.collect::<Result<_>>()?,
            apk: named("android_resource_apk")?,
            manifest: named("android_merged_manifest")?,
            outside: outside
                .map(|it| Ok((it.clone(), fingerprint::of_inputs(it)?)))
                .collect::<Result<BTreeMap<_, _>>>()?,
        })
    }

    fn ask(&self, source_set: &Path, module_cache: &ModuleCache) -> Result<GradleReport> {
        let (script, report) = (module_cache.path("init.gradle"), module_cache.path("report.json"));
        fs_err::write(&script, include_str!("init.gradle"))?;
        fs::absent_is_none(fs_err::remove_file(&report))?;
        let mut command = Command::new(&self.program);
        command.current_dir(&self.root).args(init_script_args(&script));
        command.args([with_path("-PgatewalkModule=", &self.module), with_path("-PgatewalkReport=", &report)]);
        command.arg(with_path("-PgatewalkSourceSet=", source_set.file_name().unwrap_or_default().as_ref()));
        command.args(self.variant.map(|variant| format!("-PgatewalkVariant={variant}"))).arg("gatewalkRenderInputs");
        let explained = |said: &str| {
            let cache = ApiCache::around(&self.root).ok().flatten();
            let real = cache.and_then(|cache| errors::explain(&cache, said).ok()?);
            self.rewrite_paths(said) + &real.map(|real| format!("\n{}", real.trim_end())).unwrap_or_default()
        };
        tools::run("Gradle", command, &module_cache.path("build.log"), explained)?;
        serde_json::from_slice(&fs_err::read(report)?).context("Gradle's answer is damaged")
    }

    /// Puts real paths into Gradle's output, where the plugin names a resource's file like
    /// `shop.app-main-5:/layout/cart.xml`.
    fn rewrite_paths(&self, said: &str) -> String {
        let coded = regex::Regex::new(r"[\w.]+-[\w-]+-\d+:/([\w+-]+/[\w.]+)").unwrap();
        let files: Vec<_> = fingerprint::files(&self.module).chain(fingerprint::files(&self.root)).collect();
        let place = |found: &regex::Captures| {
            let file = files.iter().find(|file| file.ends_with(&found[1]) && !found[1].starts_with("values"));
            file.map_or(found[0].into(), |file| file.display().to_string())
        };
        coded.replace_all(said, place).into()
    }
}

/// Whether `entry` is the SDK's stub jar or a Robolectric of the project's own, either of which would clash with ours.
fn is_replaced(entry: &Path) -> bool {
    let name = entry.file_name().unwrap_or_default().to_string_lossy();
    name == "android.jar" || name.starts_with("mockable-") || entry.iter().any(|part| part == "org.robolectric")
}

fn test_config(entry: &Path) -> Option<String> {
    String::from_utf8(read_entry(entry, TEST_CONFIG)?).ok()
}
