//! Finding the user's own code in the stack of a render that crashed.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::Deserialize;

use super::fingerprint;
use crate::compose::compiled::{calling_line, class_bytes};

const PLATFORM: [&str; 10] = [
    "java.",
    "jdk.",
    "android.",
    "com.android.",
    "org.robolectric.",
    "org.junit.",
    "gatewalk.",
    "androidx.",
    "kotlin",
    "dagger.",
];

#[derive(Deserialize)]
pub struct Frame {
    class: String,
    method: String,
    file: Option<String>,
    line: isize,
}

pub struct Sources<'a> {
    pub root: &'a Path,
    /// Paths are given from here.
    pub dir: &'a Path,
    pub classpath: &'a [PathBuf],
}

impl Sources<'_> {
    /// The innermost frame of the project's code, like `CartRoute (app/Cart.kt:25)`, or else of a library's.
    pub fn thrower(&self, frames: &[Frame]) -> Option<String> {
        let frames = frames.iter().filter(|it| !PLATFORM.iter().any(|start| it.class.starts_with(start))).collect_vec();
        let files = fingerprint::files(self.root).into_group_map_by(|file| file.file_name().map(ToOwned::to_owned));
        let own = frames.iter().find_map(|frame| {
            let package = frame.class.rsplit_once('.').map_or("", |(package, _)| package);
            let declares = |file: &&PathBuf| std::fs::read_to_string(file).is_ok_and(|text| text.contains(package));
            let file = files.get(&Some(frame.file.as_ref()?.into()))?.iter().find(declares)?;
            let line = usize::try_from(frame.line).ok()?;
            let class = class_bytes(self.classpath, &frame.class.replace('.', "/"));
            let line = class.and_then(|class| calling_line(&class, line)).unwrap_or(line);
            Some(format!("{} ({}:{line})", frame.function(), file.strip_prefix(self.dir).unwrap_or(file).display()))
        });
        own.or_else(|| frames.first().map(|frame| format!("{}.{}", frame.class, frame.method)))
    }
}

impl Frame {
    pub fn is_injection(&self) -> bool {
        let makers = ["dagger.", "androidx.hilt.", "org.koin.", "androidx.lifecycle.viewmodel."];
        makers.iter().any(|package| self.class.starts_with(package))
    }

    /// The name in the source of the function, or of the one around a lambda.
    fn function(&self) -> &str {
        let class = self.class.rsplit('.').next().unwrap_or_default();
        match self.method.as_str() {
            "invoke" | "invokeSuspend" => class.split('$').nth(1).unwrap_or(class),
            "<init>" | "<clinit>" => class,
            method => method.split(['$', '-']).next().unwrap_or(method),
        }
    }
}
