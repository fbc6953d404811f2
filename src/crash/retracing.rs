//! Choosing the mapping for a crash.

use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_crash::{Crash, Mapping};
use gatewalk_jvm::build::Layout;
use gatewalk_sys::fs;
use itertools::Itertools;
use serde_json::Value;
use walkdir::WalkDir;

/// Returns the mapping that was used. A wrong one gives wrong frames, so one in doubt is used only if it was given.
pub fn retrace(
    crash: &mut Crash,
    given: Option<&Path>,
    project: Option<(&Path, &Layout)>,
    warnings: &mut Vec<String>,
) -> Result<Option<String>> {
    let shown =
        |path: &Path| project.and_then(|(root, _)| fs::relative(root, path)).unwrap_or(path.display().to_string());
    let mut doubts = Vec::new();
    for path in given.map_or_else(|| built(project), |path| vec![path.into()]) {
        let mapping = match Mapping::read(&path, crash) {
            Err(error) if given.is_none() => {
                doubts.push(format!("{error:#}"));
                continue;
            }
            read => read?,
        };
        let doubt = other_version(&path, crash).or_else(|| mapping.doubt(crash));
        let doubt = doubt.map(|why| format!("{} seems to be of another build: {why}", shown(&path)));
        match (doubt, given) {
            _ if mapping.is_retraced_already || (!mapping.concerns(crash) && !is_shrunk(crash)) => {
                warnings.extend(
                    given.map(|_| "the mapping was not used, as the trace has the names of the source already".into()),
                );
            }
            (Some(doubt), None) => doubts.push(format!("{doubt}. It was not used; `--mapping` would use it")),
            (None, None) if !mapping.concerns(crash) => {}
            (doubt, _) => {
                warnings.extend(doubt.map(|doubt| format!("{doubt}. The frames may be wrong")));
                mapping.retrace(crash);
                return Ok(Some(shown(&path)));
            }
        }
    }
    if doubts.is_empty() && is_shrunk(crash) {
        doubts.push(
            "the trace has shrunk frames, and no mapping was found; give that build's with `--mapping FILE`".into(),
        );
    }
    warnings.append(&mut doubts);
    Ok(None)
}

/// Libraries come shrunk by their makers, and no mapping of the app's knows their names.
fn is_shrunk(crash: &Crash) -> bool {
    crash.frames().any(|frame| frame.looks_shrunk() && !gatewalk_crash::signature::is_library(&frame.class))
}

/// The mappings in the modules' outputs, the newest first.
fn built(project: Option<(&Path, &Layout)>) -> Vec<PathBuf> {
    let Some((root, layout)) = project else { return Vec::new() };
    let folders = layout.modules().into_iter().map(|module| root.join(module.path("build/outputs/mapping")));
    let found = folders.flat_map(|folder| named("mapping.txt", &folder));
    found.sorted_by_cached_key(|path| std::cmp::Reverse(path.metadata().and_then(|it| it.modified()).ok())).collect()
}

fn named(name: &'static str, folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let all = WalkDir::new(folder).max_depth(3).into_iter().flatten();
    all.filter(move |entry| entry.file_name() == name).map(walkdir::DirEntry::into_path)
}

/// Says so if the APK that was built with `mapping` has another version code than the crash's `1.2 (34)`.
fn other_version(mapping: &Path, crash: &Crash) -> Option<String> {
    let crashed: u64 = crash.version.as_ref()?.rsplit_once('(')?.1.trim_end_matches(')').parse().ok()?;
    let (variant, outputs) = (mapping.parent()?.file_name()?.to_str()?, mapping.ancestors().nth(3)?);
    let read = |path: PathBuf| serde_json::from_str::<Value>(&fs::read_text(&path).ok()??).ok();
    let apk =
        named("output-metadata.json", &outputs.join("apk")).filter_map(read).find(|it| it["variantName"] == variant)?;
    let built: Vec<_> = apk["elements"].as_array()?.iter().filter_map(|it| it["versionCode"].as_u64()).collect();
    let first = built.first().filter(|_| !built.contains(&crashed))?;
    Some(format!("the crash has the version code {crashed}, and that build has {first}"))
}
