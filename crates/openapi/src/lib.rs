//! Kotlin models from OpenAPI descriptions.
//!
//! This crate is internal to Gatewalk. Its API changes without notice.
//!
//! `description` reads the files, `schema` turns what some operations reach into types, `classes` names those, and
//! `kotlin` writes the code. Nothing here writes a file.

#![cfg_attr(not(test), deny(clippy::disallowed_methods))]

pub mod changes;
pub mod checksum;
mod classes;
mod conventions;
mod description;
mod kotlin;
mod names;
mod record;
mod schema;

use std::collections::BTreeMap;

use anyhow::Result;
use classes::Use;
pub use conventions::{Conventions, Package, Settings};
pub use description::{Description, Operation, Operations, is_address};
use gatewalk_sys::{text, threads};
use kotlin::Kotlin;
pub use kotlin::is_support_file;
pub use record::{LOCK_FILE, Lock, Record, RecordedOperation};

/// Each feature's operations, by route.
pub type Features<'a> = BTreeMap<Package, BTreeMap<&'a str, &'a Operation>>;

pub struct Generated {
    /// The code, by its path from the source folder.
    pub files: BTreeMap<String, String>,
    pub record: Record,
    pub warnings: Vec<String>,
}

/// The models of all `features`. Names and packages stay as they are in `old`.
pub fn generate(
    description: &Description,
    features: &Features,
    old: &Record,
    conventions: &Conventions,
) -> Result<Generated> {
    let (mut reader, mut bodies) = (schema::Reader::new(description), Vec::new());
    let mut record = Record { source: old.source.clone(), title: description.title(), ..Record::default() };
    for (feature, operation) in features.iter().flat_map(|(feature, all)| all.values().map(move |it| (feature, *it))) {
        let recorded = RecordedOperation { id: operation.id.clone(), bodies: BTreeMap::new() };
        record.features.entry(feature.clone()).or_default().insert(operation.route.clone(), recorded);
        for body in description.bodies(operation)? {
            let used = match body.status {
                Some(_) => Use::Received,
                None if operation.route.starts_with("PATCH ") => Use::Patched,
                None => Use::Sent,
            };
            let (typed, _) = reader.typed(&[body.schema], &body.name)?;
            bodies.push((feature, used, typed, &operation.route, body.status));
        }
    }
    let (models, mut warnings) = reader.finish()?;
    let roots: Vec<_> = bodies.iter().map(|(feature, used, typed, ..)| (*feature, *used, typed)).collect();
    let reserved: Vec<_> = description.named_schemas().into_iter().map(|(name, _)| name.to_string()).collect();
    let classes = classes::of(&models, &roots, &reserved, old, conventions);
    let borrowed: Vec<_> = classes.iter().filter(|class| class.is_borrowed).map(|class| &class.name).collect();
    if !borrowed.is_empty() {
        let names = text::short_list(&borrowed);
        warnings.insert(0, format!("features import {names} from one another; openapi.shared_package would give those a package of their own"));
    }
    let kotlin = Kotlin { classes: &classes, conventions };
    for (feature, _, typed, route, status) in bodies {
        if let Some(operation) = record.features.get_mut(feature).and_then(|all| all.get_mut(route)) {
            operation.bodies.insert(status.unwrap_or("request".into()), kotlin.data_type(&typed));
        }
    }
    let files = kotlin.files();
    record.models =
        threads::map_many(&classes, &|class| (class.name.clone(), kotlin.record(class))).into_iter().collect();
    record.files = files.keys().cloned().collect();
    Ok(Generated { files, record, warnings })
}
