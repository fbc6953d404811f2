//! The launcher for layouts of framework widgets and Java views: aapt2 and javac, with no build.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use gatewalk_jvm::build::gradle;
use gatewalk_sys::{fs, hash};
use itertools::Itertools;

use super::layout_file::LayoutFile;
use super::matrix::style_name;
use super::module_cache::ModuleCache;
use super::resources::{self, Resources, SelectedResources};
use super::runtime::Runtime;
use super::{ANDROID, BuildOutput, tools};

const PACKAGE: &str = "gatewalk.app";

pub struct Direct<'a> {
    layout_file: &'a LayoutFile,
    manifest: AppManifest,
    selection: SelectedResources,
    pub note: Option<String>,
}

struct AppManifest {
    package: String,
    theme: Option<String>,
    mirrors: bool,
}

impl<'a> Direct<'a> {
    /// Plans a build. `roots` are the resources that the request names. With `needs_theme`, the manifest's theme is one
    /// of them.
    pub fn plan(layout_file: &'a LayoutFile, mut roots: BTreeSet<String>, needs_theme: bool) -> Result<Self> {
        let sets = layout_file.source_sets();
        let mut folders: Vec<_> =
            sets.iter().map(|set| set.join("res")).filter(|res| *res != layout_file.res).collect();
        folders.push(layout_file.res.clone());
        let resources = Resources::read(&folders)?;
        let mut manifest = AppManifest::read(layout_file)?;
        manifest.theme.take_if(|_| !needs_theme);
        let note = manifest.theme.as_deref().and_then(|theme| {
            let foreign = resources.foreign_ancestor(theme)?;
            Some(format!("the app's theme needs {foreign} from a library, so the framework's was used"))
        });
        manifest.theme.take_if(|_| note.is_some());
        roots.extend(manifest.theme.iter().map(|theme| format!("@style/{theme}")));
        let source = |class: &str| {
            let file = format!("{}.java", class.replace('.', "/"));
            sets.iter().flat_map(|set| ["java", "src"].map(|it| set.join(it).join(&file))).rfind(|file| file.is_file())
        };
        Ok(Self { layout_file, manifest, selection: resources.select(&roots, source)?, note })
    }

    /// A hash of the resources, ids and theme that were selected for this build.
    pub fn key(&self) -> String {
        hash::short(format!("{:?} {:?} {:?}", self.selection.files, self.selection.ids, self.manifest.theme))
    }

    pub fn build(&self, runtime: &Runtime, module_cache: &ModuleCache) -> Result<BuildOutput> {
        let scratch = tempfile::tempdir_in(module_cache.path(""))?;
        let at = |name: &str| scratch.path().join(name);
        let (program, log) = (runtime.aapt2(), module_cache.path("build.log"));
        let layers = self.copy(scratch.path())?;
        let rewrite_paths = |said: &str| {
            let said = layers.iter().fold(said.to_owned(), |said, (copy, res)| {
                said.replace(&*copy.to_string_lossy(), &res.to_string_lossy())
            });
            let said = self.place(&said);
            let is_from_library = self.layout_file.gradle.is_some() && said.contains("not found");
            said + if is_from_library { "\n  (what comes from a library needs `--launcher gradle`)" } else { "" }
        };
        fs_err::write(at("AndroidManifest.xml"), self.manifest.text())?;
        let mut link = Command::new(&program);
        link.args([
            "link",
            "--auto-add-overlay",
            "--no-auto-version",
            "--no-version-vectors",
            "--no-resource-removal",
            "-I",
        ]);
        link.arg(runtime.framework()).arg("--manifest").arg(at("AndroidManifest.xml"));
        link.arg("-o").arg(at("resources.apk")).arg("--java").arg(at("generated"));
        link.args(["--custom-package", &self.manifest.package]);
        for (copy, _) in &layers {
            let mut compile = Command::new(&program);
            compile.args(["compile", "--legacy", "--no-crunch", "--pseudo-localize", "--dir"]).arg(copy);
            compile.arg("-o").arg(copy.with_extension("zip"));
            tools::run("compiling resources", compile, &log, rewrite_paths)?;
            link.arg("-R").arg(copy.with_extension("zip"));
        }
        for assets in self.layout_file.source_sets().iter().rev().map(|set| set.join("assets")).filter(|it| it.is_dir())
        {
            link.arg("-A").arg(assets);
        }
        tools::run("linking resources", link, &log, rewrite_paths)?;
        let mut classpath = Vec::new();
        if !self.selection.classes.is_empty() {
            let sources: Vec<_> = self.selection.classes.iter().cloned().collect();
            let more = ["-sourcepath".into(), at("generated").into(), "-implicit:class".into()];
            let javac = tools::javac(&sources, &runtime.classpath(&[]), &at("classes"), &more)?;
            tools::run("compiling the custom views", javac, &log, str::to_owned)?;
            classpath.push(module_cache.keep(&at("classes"))?);
        }
        let (apk, manifest) =
            (module_cache.keep(&at("resources.apk"))?, module_cache.keep(&at("AndroidManifest.xml"))?);
        Ok(BuildOutput { classpath, apk, manifest, outside: Default::default() })
    }

    /// Adds a file and a line to aapt2's errors, since it does not say where a style names a parent that is missing.
    fn place(&self, said: &str) -> String {
        let placed = |line: &str| {
            let name = line.trim_start().strip_prefix("error: resource ")?.split(' ').next()?.rsplit('/').next()?;
            let named = format!("{name}\"");
            self.selection.files.iter().find_map(|(file, part)| {
                let at = part.as_ref()?.lines().position(|line| line.contains(&named))?;
                Some(format!("  {}:{}: {}", file.display(), at + 1, line.trim_start()))
            })
        };
        said.lines().map(|line| placed(line).unwrap_or(line.into())).join("\n")
    }

    /// Copies the selection. Returns each copy of a resource folder with its original, the weakest first.
    fn copy(&self, scratch: &Path) -> Result<Vec<(PathBuf, PathBuf)>> {
        let mut folders: Vec<_> = self.selection.files.keys().filter_map(|file| file.ancestors().nth(2)).collect();
        folders.dedup();
        folders.sort_by_key(|res| *res == self.layout_file.res);
        let mut layers: Vec<(PathBuf, PathBuf)> = Vec::new();
        for res in folders {
            let copy = scratch.join(format!("res{}", layers.len()));
            for (file, part) in self.selection.files.iter().filter(|(file, _)| file.starts_with(res)) {
                let content = part.clone().map_or_else(|| fs_err::read(file), |part| Ok(part.into()))?;
                fs::write_atomic(&copy.join(file.strip_prefix(res)?), content)?;
            }
            layers.push((copy, res.into()));
        }
        let ids: String = self.selection.ids.iter().map(|id| format!(r#"<item type="id" name="{id}"/>"#)).collect();
        if let Some((copy, _)) = layers.first() {
            fs::write_atomic(&copy.join("values/gatewalk_ids.xml"), format!("<resources>{ids}</resources>"))?;
        }
        Ok(layers)
    }
}

impl AppManifest {
    fn read(layout_file: &LayoutFile) -> Result<Self> {
        let mut manifest =
            Self { package: namespace(layout_file).unwrap_or(PACKAGE.into()), theme: None, mirrors: true };
        for file in layout_file.source_sets().iter().map(|set| set.join("AndroidManifest.xml")) {
            let Some(text) = fs::read_text(&file)? else { continue };
            let document = resources::parse(&file, &text)?;
            let is_plain = |value: &&str| value.chars().all(|it| it.is_alphanumeric() || "._@:/".contains(it));
            let package = document.root_element().attribute("package").filter(is_plain);
            manifest.package = package.map_or(manifest.package, Into::into);
            let Some(app) = document.descendants().find(|node| node.has_tag_name("application")) else { continue };
            manifest.theme = app.attribute((ANDROID, "theme")).filter(is_plain).map(style_name).or(manifest.theme);
            manifest.mirrors = app.attribute((ANDROID, "supportsRtl")) == Some("true");
        }
        Ok(manifest)
    }

    fn text(&self) -> String {
        let Self { package, theme, mirrors } = self;
        // A library's package may be one word, and an app's may not.
        let package = if package.contains('.') { package } else { PACKAGE };
        let theme = theme.as_deref().map(|theme| match theme.strip_prefix("android:") {
            Some(theme) => format!(r#"android:theme="@android:style/{theme}""#),
            None => format!(r#"android:theme="@style/{theme}""#),
        });
        format!(
            r#"<manifest xmlns:android="{ANDROID}" package="{package}">
                <uses-sdk android:minSdkVersion="21" android:targetSdkVersion="34"/>
                <application android:supportsRtl="{mirrors}" {}/>
            </manifest>"#,
            theme.unwrap_or_default()
        )
    }
}

/// The package of `R`, as the module's build file states it.
fn namespace(layout_file: &LayoutFile) -> Option<String> {
    let script = gradle::script_in(&layout_file.gradle.as_ref()?.dir)?;
    Some(regex::Regex::new(r#"\bnamespace[\s=(]*["']([\w.]+)["']"#).ok()?.captures(&script)?[1].into())
}
