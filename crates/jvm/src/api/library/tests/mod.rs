//! The fixtures are built from the sources in tests/fixtures/kotlin.

mod archives;
mod lookups;
mod real;

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::{Import, Library};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/kotlin").join(name)
}

fn open(archive: PathBuf) -> Library {
    Library::open(&[archive], None).unwrap()
}

fn shown(library: &Library, symbol: &str) -> String {
    library.find(symbol).unwrap().iter().map(ToString::to_string).join("\n\n")
}

fn verdict(library: &Library, import: &str) -> &'static str {
    match library.import(import).unwrap() {
        Import::Usable => "usable",
        Import::DeprecatedError(_) => "error",
        Import::NotUsable(_) => "not usable",
        Import::Missing { archives_of_package, .. } if archives_of_package.is_empty() => "unknown",
        Import::Missing { owner_exists: true, .. } => "no such member",
        Import::Missing { .. } => "missing",
    }
}
