//! The APK that Gradle built, and whether it is as new as the sources.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use gatewalk_jvm::build::{BuildTool, Layout, gradle, is_in_test_source_set};
use gatewalk_sys::error::Problem;
use gatewalk_sys::fs;
use gatewalk_sys::project::Project;
use serde::Deserialize;

/// What the Android Gradle plugin writes beside a variant's APKs.
const METADATA: &str = "output-metadata.json";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Variant {
    application_id: String,
    variant_name: String,
    elements: Vec<ApkOutput>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ApkOutput {
    output_file: String,
    /// The ABI or density that a split is for.
    #[serde(default)]
    filters: Vec<serde_json::Value>,
}

pub struct Apk {
    pub file: PathBuf,
    pub application_id: Option<String>,
    /// The Gradle task that builds it.
    task: String,
}

impl Apk {
    /// The APK at `chosen`, or else the debug APK that was built last. One that is older than a source is refused.
    pub fn current(project: &Project, chosen: Option<&Path>) -> Result<Self> {
        let layout = Layout::with(super::project_files(project, &[])?.into_iter().collect());
        let apk = match chosen {
            Some(file) if file.is_file() => Self::at(project, &layout, file),
            Some(file) => return Err(Problem::usage(format!("there is no APK at {}", file.display())).into()),
            None => Self::latest(project, &layout)?,
        };
        let built = fs_err::metadata(&apk.file)?.modified()?;
        let is_newer = |path: &&String| is_source(path) && changed(&project.path(path)).is_some_and(|at| at > built);
        let Some(newer) = layout.files.iter().find(is_newer) else { return Ok(apk) };
        let name = project.relative(&apk.file).unwrap_or_else(|| apk.file.display().to_string());
        let hint =
            format!("run `{} {}`; if Gradle finds nothing to do, delete the APK first", gradle_word(project), apk.task);
        Err(Problem::new(format!("{name} is older than {newer}")).hint(hint).into())
    }

    fn at(project: &Project, layout: &Layout, file: &Path) -> Self {
        let variant = read_variant(&file.with_file_name(METADATA));
        let name = variant.as_ref().map_or("debug", |variant| &variant.variant_name);
        let (first, rest) = name.split_at_checked(1).unwrap_or_default();
        let path = project.relative(file).unwrap_or_default();
        let module =
            Some(layout.module_of(&path)).filter(|it| it.tool == Some(BuildTool::Gradle) && !it.dir.is_empty());
        let module = module.map(|module| module.name() + ":");
        let task = format!("{}assemble{}{rest}", module.unwrap_or_default(), first.to_uppercase());
        Self { file: file.into(), application_id: variant.map(|variant| variant.application_id), task }
    }

    fn latest(project: &Project, layout: &Layout) -> Result<Self> {
        let modules = layout.modules().into_iter().map(|module| module.dir);
        let mut built: Vec<_> = modules
            .filter_map(|module| {
                let apks = debug_apks(&project.path(module).join("build/outputs/apk"));
                Some((module, apks.max_by_key(|file| changed(file))?))
            })
            .collect();
        if built.iter().any(|(module, _)| *module == "app") {
            built.retain(|(module, _)| *module == "app");
        }
        let problem = match built.as_slice() {
            [(_, file)] => return Ok(Self::at(project, layout, file)),
            [] => Problem::new("found no debug APK that suits every device")
                .hint(format!("run `{} assembleDebug`, or name an APK with --apk", gradle_word(project))),
            several => {
                let names: Vec<_> = several.iter().filter_map(|(_, file)| project.relative(file)).collect();
                Problem::new(format!("several apps are built: {}", names.join(", "))).hint("choose one with --apk")
            }
        };
        Err(problem.into())
    }
}

fn gradle_word(project: &Project) -> String {
    BuildTool::Gradle.shell_word(&project.root)
}

fn read_variant(file: &Path) -> Option<Variant> {
    serde_json::from_str(&fs::read_text(file).ok()??).ok()
}

fn debug_apks(outputs: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = walkdir::WalkDir::new(outputs).into_iter().flatten();
    entries.filter(|entry| entry.file_name() == METADATA).filter_map(|entry| {
        let variant = read_variant(entry.path()).filter(|it| it.variant_name.to_lowercase().ends_with("debug"))?;
        let whole = variant.elements.iter().find(|output| output.filters.is_empty())?;
        Some(entry.path().with_file_name(&whole.output_file)).filter(|file| file.is_file())
    })
}

fn is_source(path: &str) -> bool {
    let in_source_set =
        path.split('/').any(|part| part == "src") && !is_in_test_source_set(path) && !path.ends_with(".md");
    in_source_set || gradle::configures_build(path)
}

/// When a file changed. For one that was deleted, its folder tells.
fn changed(path: &Path) -> Option<SystemTime> {
    path.ancestors().find_map(|part| part.metadata().ok())?.modified().ok()
}
