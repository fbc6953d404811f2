//! Robolectric, Android's jars and aapt2, fetched once for the machine, and the probe, compiled against them.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use gatewalk_jvm::build::BuildTool;
use gatewalk_sys::error::Problem;
use gatewalk_sys::{fs, hash};
use zip::write::SimpleFileOptions;

use super::tools;

const ARTIFACTS: &str = include_str!("runtime.txt");
const RUNNING: &str = "android-all-instrumented";
const COMPILING: &str = "android-all";
const AAPT2: &str = if cfg!(windows) { "aapt2.exe" } else { "aapt2" };
const FRAMEWORK: &str = "framework.apk";
const RECYCLER_ROWS: &str = "RecyclerRows.java";

#[derive(rust_embed::Embed)]
#[folder = "src/render/probe"]
struct Probe;

struct RuntimeArtifact {
    group: &'static str,
    name: &'static str,
    version: &'static str,
    kind: &'static str,
    /// The operating system, if the artifact is a native program.
    classifier: Option<&'static str>,
}

fn artifacts() -> impl Iterator<Item = RuntimeArtifact> {
    let os = if cfg!(target_os = "macos") { "osx" } else { std::env::consts::OS };
    ARTIFACTS.lines().filter(|line| !line.starts_with('#')).filter_map(move |line| {
        let mut parts = line.split(':');
        let (group, name, version, kind) = (parts.next()?, parts.next()?, parts.next()?, parts.next()?);
        Some(RuntimeArtifact { group, name, version, kind, classifier: parts.next().map(|_| os) })
    })
}

impl RuntimeArtifact {
    fn file(&self, folder: &Path, kind: &str) -> PathBuf {
        folder.join(format!("{}-{}{}.{kind}", self.name, self.version, self.classifier_after('-')))
    }

    fn classifier_after(&self, mark: char) -> String {
        self.classifier.map(|classifier| format!("{mark}{classifier}")).unwrap_or_default()
    }
}

pub struct Runtime {
    folder: PathBuf,
}

impl Runtime {
    /// `gradle` is the program that the project uses, if it uses one.
    pub fn ensure(cache: &Path, gradle: Option<&Path>, progress: &dyn Fn(&str)) -> Result<Self> {
        let shared = cache.join("runtime");
        let folder = shared.join(hash::short(ARTIFACTS));
        if !folder.is_dir() {
            fs_err::create_dir_all(&shared)?;
            let _lock = fs::lock(&shared.join("lock"))?;
            if !folder.is_dir() {
                progress("Fetching Robolectric and Android, about 550 MB, once for this machine");
                let scratch = tempfile::tempdir_in(&shared)?;
                tools::run(
                    "fetching Robolectric",
                    fetcher(scratch.path(), gradle)?,
                    &shared.join("fetch.log"),
                    str::to_owned,
                )?;
                unpack(&scratch.path().join("jars"))?;
                fs_err::rename(scratch.path().join("jars"), &folder)?;
            }
        }
        Ok(Self { folder })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn aapt2(&self) -> PathBuf {
        self.folder.join(AAPT2)
    }

    /// The framework's resources, to link against.
    pub fn framework(&self) -> PathBuf {
        self.folder.join(FRAMEWORK)
    }

    /// The JVM's classpath. Robolectric comes first, so that no older library of the app's breaks it, and Android last.
    pub fn classpath(&self, app: &[PathBuf]) -> Vec<PathBuf> {
        let jars = |wanted: fn(&str) -> bool| {
            artifacts()
                .filter(move |it| it.classifier.is_none() && wanted(it.name))
                .map(|artifact| artifact.file(&self.folder, "jar"))
        };
        let libraries = jars(|name| name != RUNNING && name != COMPILING);
        libraries.chain(app.iter().cloned()).chain(jars(|name| name == COMPILING)).collect()
    }

    /// The folder of the probe's classes. Only its RecyclerView adapter depends on the app.
    pub fn probe(&self, app: &[PathBuf], log: &Path) -> Result<PathBuf> {
        let has_recycler = app.iter().any(|entry| entry.to_string_lossy().contains("recyclerview-"));
        let names = Probe::iter().filter(|name| has_recycler || name != RECYCLER_ROWS);
        let mut sources: Vec<_> = names.filter_map(|name| Some((Probe::get(&name)?.data, name))).collect();
        sources.sort();
        let whole: Vec<u8> = sources.iter().flat_map(|(text, _)| text.iter().copied()).collect();
        let folder = self.folder.join(format!("probe-{}", hash::short(whole)));
        if folder.is_dir() {
            return Ok(folder);
        }
        let _lock = fs::lock(&self.folder.join("lock"))?;
        if !folder.is_dir() {
            let scratch = tempfile::tempdir_in(&self.folder)?;
            let files: Vec<_> = sources.iter().map(|(_, name)| scratch.path().join(&**name)).collect();
            sources.iter().zip(&files).try_for_each(|((text, _), file)| fs_err::write(file, text))?;
            let classes = scratch.path().join("classes");
            let classpath = self.classpath(if has_recycler { app } else { &[] });
            tools::run("compiling the renderer", tools::javac(&files, &classpath, &classes, &[])?, log, str::to_owned)?;
            fs_err::rename(classes, &folder)?;
        }
        Ok(folder)
    }
}

/// A build in `scratch` that copies the artifacts to `jars`, with the mirrors and credentials of the user's own tool.
fn fetcher(scratch: &Path, gradle: Option<&Path>) -> Result<Command> {
    let maven = BuildTool::Maven.installed().filter(|_| gradle.is_none());
    let mut command;
    if let Some(maven) = maven {
        let item = |RuntimeArtifact { group, name, version, kind, classifier }| {
            let classifier = classifier.map(|it| format!("<classifier>{it}</classifier>")).unwrap_or_default();
            format!(
                "<artifactItem><groupId>{group}</groupId><artifactId>{name}</artifactId>\
                <version>{version}</version><type>{kind}</type>{classifier}</artifactItem>"
            )
        };
        let items = format!("<artifactItems>{}</artifactItems>", artifacts().map(item).collect::<String>());
        fs_err::write(scratch.join("pom.xml"), include_str!("fetch.xml").replace("<artifactItems/>", &items))?;
        command = Command::new(maven);
        command.args(["--batch-mode", "--quiet", "dependency:copy"]);
    } else {
        let gradle = gradle.map(Path::to_owned).or_else(|| BuildTool::Gradle.installed()).ok_or_else(|| {
            Problem::new("Robolectric is fetched with Maven or Gradle, and neither is on PATH").hint("install either")
        })?;
        let line = |it: RuntimeArtifact| {
            format!("{}:{}:{}{}@{}\n", it.group, it.name, it.version, it.classifier_after(':'), it.kind)
        };
        fs_err::write(scratch.join("artifacts.txt"), artifacts().map(line).collect::<String>())?;
        fs_err::write(scratch.join("build.gradle"), include_str!("fetch.gradle"))?;
        fs_err::write(scratch.join("settings.gradle"), "rootProject.name = 'renderer'\n")?;
        command = Command::new(gradle);
        command.args(["--console=plain", "--no-daemon", "fetch"]);
    }
    command.current_dir(scratch);
    Ok(command)
}

fn unpack(folder: &Path) -> Result<()> {
    for artifact in artifacts() {
        let file = artifact.file(folder, artifact.kind);
        let mut archive = zip::ZipArchive::new(io::BufReader::new(fs_err::File::open(&file)?))
            .with_context(|| format!("{} came damaged", file.display()))?;
        if artifact.kind == "aar" {
            io::copy(&mut archive.by_name("classes.jar")?, &mut fs_err::File::create(artifact.file(folder, "jar"))?)?;
        } else if artifact.classifier.is_some() {
            archive.extract(folder)?;
            #[cfg(unix)]
            fs_err::set_permissions(folder.join(AAPT2), std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
        } else if artifact.name == COMPILING {
            // aapt2 maps a table that is stored, and would inflate the jar's on every link.
            let mut framework = zip::ZipWriter::new(io::BufWriter::new(fs_err::File::create(folder.join(FRAMEWORK))?));
            let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
            for name in ["AndroidManifest.xml", "resources.arsc"] {
                framework.start_file(name, stored.with_alignment(4))?;
                io::copy(&mut archive.by_name(name)?, &mut framework)?;
            }
            framework.finish()?.flush()?;
        }
    }
    Ok(())
}
