//! Finding a layout, its module and its build.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_jvm::build::gradle::GradleModule;
use gatewalk_jvm::build::resources::is_layout;
use gatewalk_sys::error::{Problem, nearest};
use gatewalk_sys::fs;
use gatewalk_sys::project::Project;

use super::fingerprint;

pub struct LayoutFile {
    pub name: String,
    pub file: PathBuf,
    /// The resource folder that holds the layout.
    pub res: PathBuf,
    pub gradle: Option<GradleModule>,
}

/// `@layout/cart`, `R.layout.cart` and `cart.xml` are `cart`; `@android:layout/x` is `android:x`.
pub fn layout_name(text: &str) -> String {
    let text = text.trim().trim_start_matches('@').trim_end_matches(".xml");
    text.replacen("android.R.layout.", "android:", 1).replacen("R.layout.", "", 1).replacen("layout/", "", 1)
}

impl LayoutFile {
    pub fn find(dir: &Path, layout: &str) -> Result<Self> {
        let path = fs::resolve(&dir.join(layout));
        let file = if path.is_file() { path } else { search(dir, layout)? };
        let res = file.ancestors().nth(2).filter(|_| is_layout(&file)).ok_or_else(|| {
            Problem::usage(format!("{layout} is not a layout")).hint("give an XML file in a folder like res/layout")
        })?;
        let gradle = GradleModule::around(&file);
        let name = file.file_stem().unwrap_or_default().to_string_lossy().into();
        Ok(Self { name, res: res.into(), file, gradle })
    }

    /// The folder that holds `res`, the manifest and the sources, like `src/main`.
    pub fn source_set(&self) -> &Path {
        self.res.parent().unwrap_or(&self.res)
    }

    /// The layout's source set, after `main` if it only adds to that.
    pub fn source_sets(&self) -> Vec<PathBuf> {
        let own = self.source_set();
        let main = Some(own.with_file_name("main")).filter(|main| main != own && main.is_dir());
        main.filter(|_| own.parent().is_some_and(|it| it.ends_with("src"))).into_iter().chain([own.into()]).collect()
    }
}

/// The layout of that name below `dir`, or else in the rest of the project.
fn search(dir: &Path, layout: &str) -> Result<PathBuf> {
    let name = layout_name(layout);
    if name.contains(['/', '\\']) {
        return Err(Problem::usage(format!("there is no file {layout}")).hint("give a layout's path or name").into());
    }
    let mut layouts = Vec::new();
    for root in [Some(dir.to_owned()), Project::around(dir).map(|project| project.root)].into_iter().flatten() {
        layouts = fingerprint::files(&root).filter(|file| is_layout(file)).collect();
        let mut found: Vec<_> = layouts.iter().filter(|file| file.file_stem().is_some_and(|it| *it == *name)).collect();
        // Android itself chooses among `layout` and `layout-land`, and the variant among source sets.
        found.sort_by_key(|file| (!file.iter().any(|part| part == "main"), file.as_os_str().len()));
        let owner = |file: &Path| {
            GradleModule::around(file).map(|module| module.dir).or_else(|| Some(file.ancestors().nth(2)?.into()))
        };
        let mut owners = BTreeSet::new();
        found.retain(|file| owners.insert(owner(file)));
        match found[..] {
            [] => {}
            [only] => return Ok(fs::resolve(only)),
            _ => {
                let listed =
                    found.iter().map(|file| format!("\n  {}", file.strip_prefix(dir).unwrap_or(file).display()));
                let message = format!("several modules have a layout {name}:{}", listed.collect::<String>());
                return Err(Problem::usage(message).hint("give the path of one").into());
            }
        }
    }
    let hint = nearest(&name, layouts.iter().filter_map(|file| file.file_stem()?.to_str()))
        .map_or("give the path of its XML file".into(), |name| format!("did you mean `{name}`?"));
    Err(Problem::usage(format!("there is no file or layout {layout} in {}", dir.display())).hint(hint).into())
}
