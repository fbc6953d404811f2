//! The project's own frames, each with its line of the source.

use std::collections::HashMap;
use std::path::Path;

use gatewalk_crash::{Crash, Frame};
use gatewalk_jvm::build::Layout;
use gatewalk_sys::{fs, text};
use itertools::Itertools;
use serde::Serialize;

/// A stack overflow repeats a few frames, so this is far above a real crash's.
const MAX_FRAMES: usize = 500;
const MAX_LINE_BYTES: usize = 160;

#[derive(Serialize)]
pub struct Place {
    pub frame: Frame,
    pub path: String,
    /// The frame's line as it is in the working tree.
    pub source: Option<String>,
}

pub fn find(crash: &Crash, root: &Path, layout: &Layout, warnings: &mut Vec<String>) -> Vec<Place> {
    let sources = layout.files.iter().filter(|path| path.ends_with(".kt") || path.ends_with(".java"));
    let by_name: HashMap<_, _> = sources.into_group_map_by(|path| path.rsplit('/').next().unwrap_or_default());
    let place = |frame: &Frame| {
        let (package, class) = frame.class.rsplit_once('.').unwrap_or(("", &frame.class));
        let stem = class.split('$').next()?.trim_end_matches("Kt");
        // A mapping guesses `.java` for a class whose file it does not name.
        let names =
            frame.source_file().map(String::from).into_iter().chain([".kt", ".java"].map(|end| format!("{stem}{end}")));
        let paths = names.flat_map(|name| by_name.get(&*name).cloned().unwrap_or_default());
        // Kotlin's folders need not follow its packages, and several flavours may each have the file.
        let mut paths = paths.sorted_by_key(|path| !path.contains("src/main/"));
        paths.find_map(|path| {
            let code = fs::read_text(&root.join(path)).ok()??;
            let line = frame.line.and_then(|line| code.lines().nth(line as usize - 1));
            let source = line.map(|line| text::clip(line.trim(), MAX_LINE_BYTES).into());
            (package_of(&code) == package).then(|| Place { frame: frame.clone(), path: path.clone(), source })
        })
    };
    let places: Vec<_> = crash.frames().unique_by(ToString::to_string).take(MAX_FRAMES).filter_map(place).collect();
    // Kotlin numbers inlined code past the end of its file.
    if let Some(place) = places.iter().find(|place| place.frame.line.is_some() && place.source.is_none()) {
        let (path, line) = (&place.path, place.frame.line.unwrap_or(0));
        warnings
            .push(format!("{path} has no line {line}: that is inlined code, or the file has changed since the build"));
    }
    places
}

fn package_of(code: &str) -> String {
    let declared = code.lines().find_map(|line| line.trim_start().strip_prefix("package "));
    declared.and_then(|name| name.trim_start().split([';', ' ', '/']).next()).unwrap_or_default().replace('`', "")
}
