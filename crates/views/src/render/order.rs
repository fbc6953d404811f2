//! What the probe is asked to draw.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_sys::error::Problem;
use serde_json::{Value, json};

use super::Request;
use super::fixture::Fixture;
use super::layout_file::LayoutFile;
use super::layouts::Layouts;
use super::matrix::{Configuration, MAX_PICTURES};
use crate::compose::Preview;
use crate::compose::compiled::Compiled;

pub struct Order {
    /// The request without its pictures.
    fields: Value,
    pub pictures: Vec<Picture>,
    /// The resources that a layout starts from.
    pub roots: BTreeSet<String>,
    /// Whether fewer of a provider's values are drawn than the preview allows.
    pub limits_values: bool,
}

/// For a preview with a provider, this is drawn once for each value.
pub struct Picture {
    pub configuration: Configuration,
    /// As ARGB; `None` for the theme's.
    background: Option<u32>,
    pub notes: Vec<String>,
}

impl Order {
    pub fn of_layout(layout: &LayoutFile, layouts: &Layouts, request: &Request) -> Result<Self> {
        let configurations = request.matrix.configurations(Configuration::default())?;
        let merge =
            layouts.merge_parent(layout)?.map(|(class, vertical)| json!({"class": class, "vertical": vertical}));
        let mut roots = BTreeSet::from([format!("@layout/{}", layout.name)]);
        roots.extend(configurations.iter().filter_map(|it| Some(format!("@style/{}", it.theme.as_ref()?))));
        request.fixture.references(&mut roots);
        let samples = if request.samples { layouts.samples(&roots)? } else { BTreeMap::new() };
        samples.values().for_each(|fields| fields.references(&mut roots));
        let fields = json!({"layout": layout.name, "merge": merge, "fixture": request.fixture, "samples": samples});
        let picture = |configuration| Picture { configuration, background: None, notes: Vec::new() };
        Ok(Self { fields, pictures: configurations.into_iter().map(picture).collect(), roots, limits_values: false })
    }

    /// Refuses the options that only a layout takes, before any build is waited for.
    pub fn check_for_preview(request: &Request) -> Result<()> {
        if request.samples || request.fixture != Fixture::default() {
            let problem = Problem::usage("a preview brings its own data, so --fixture and --samples do not apply");
            return Err(problem.hint("edit the preview, or give it a @PreviewParameter").into());
        }
        request.matrix.configurations(Configuration::default()).map(drop)
    }

    /// The options of `request` overrule what the preview's annotations say.
    pub fn of_preview(preview: &Preview, classpath: &[PathBuf], request: &Request) -> Result<Self> {
        let (mut compiled, mut pictures) = (Compiled::read(preview, classpath)?, Vec::<Picture>::new());
        for settings in &compiled.settings {
            let (own, notes) = settings.configuration();
            for mut configuration in request.matrix.configurations(own.clone())? {
                // The name would be wrong for another configuration than its own.
                configuration.name.take_if(|_| compiled.settings.len() > 1 && request.matrix != Default::default());
                let background = Some(settings.background(configuration.night));
                if pictures.iter().all(|it| it.configuration != configuration || it.background != background) {
                    pictures.push(Picture { configuration, background, notes: notes.clone() });
                }
            }
        }
        if pictures.len() > MAX_PICTURES {
            let message = format!("this makes {} pictures, and the most is {MAX_PICTURES}", pictures.len());
            return Err(Problem::usage(message).hint("give --size or another option one value").into());
        }
        let most = MAX_PICTURES / pictures.len();
        let limited = compiled.provider.as_mut().filter(|provider| provider.limit > most);
        let limits_values = limited.map(|provider| provider.limit = most).is_some();
        Ok(Self { fields: json!({"preview": compiled}), pictures, roots: BTreeSet::new(), limits_values })
    }

    /// The request, for pictures in `folder` whose names start with `name`.
    pub fn text(&self, folder: &Path, name: &str) -> String {
        let mut names = BTreeSet::new();
        let shot = |(Picture { configuration: it, background, .. }, number): (&Picture, usize)| {
            let mut image = format!("{name}{}", it.suffix());
            if !names.insert(image.to_lowercase()) {
                image += &format!("-no{number}");
            }
            let ([width, height], [wraps_width, wraps_height]) = (it.pixels(), it.wraps);
            json!({"qualifiers": it.qualifiers(), "night": it.night.0, "font_scale": it.font_scale.0, "theme": it.theme,
                "width": width, "height": height, "wraps_width": wraps_width, "wraps_height": wraps_height,
                "background": background.map(u32::cast_signed), "image": folder.join(image).to_string_lossy()})
        };
        let mut order = self.fields.clone();
        order["shots"] = self.pictures.iter().zip(1..).map(shot).collect();
        drop_nulls(&mut order);
        order.to_string()
    }
}

/// Removes the null fields, since the probe sets every field that is present.
fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, value| !value.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}
