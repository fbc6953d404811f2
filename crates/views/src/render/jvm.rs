//! The warm JVM. Requests and answers are files in a folder, so it needs no port and no permission but the user's own.
//!
//! The JVM's stdin is a held file, which tells whether it lives. It ends itself once the file `open` is gone.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use gatewalk_jvm::build::{jdk, properties};
use gatewalk_sys::error::Problem;
use gatewalk_sys::process::{self, Process, Streams, with_path};
use gatewalk_sys::{fs, hash};

use super::runtime::Runtime;
use super::{BuildOutput, tools};

const IDLE_SECONDS: u64 = 600;
const ANSWER_TIMEOUT: Duration = Duration::from_secs(300);
const ENDING: Duration = Duration::from_secs(10);
/// The JDK packages that Robolectric and the probe reach into, which the JVM has to open.
const OPENED_PACKAGES: [&str; 11] = [
    "java.base/java.io",
    "java.base/java.lang",
    "java.base/java.lang.reflect",
    "java.base/java.net",
    "java.base/java.nio",
    "java.base/java.security",
    "java.base/java.text",
    "java.base/java.util",
    "java.base/jdk.internal.access",
    "java.base/jdk.internal.loader",
    "java.desktop/java.awt.font",
];

/// The JVM that runs one module's probe. The caller holds the module's lock.
pub struct ProbeJvm {
    mailbox: PathBuf,
    /// Where the app's own classes lie.
    kept: PathBuf,
    pub log: PathBuf,
}

/// What a JVM is started with, which is all but the app's own classes.
struct Launch {
    java: PathBuf,
    classpath: OsString,
}

impl Launch {
    fn identity(&self) -> String {
        hash::short([self.java.as_os_str().as_encoded_bytes(), self.classpath.as_encoded_bytes()].concat())
    }
}

impl ProbeJvm {
    pub fn of(module_cache: &Path, kept: PathBuf) -> Self {
        Self { mailbox: module_cache.join("jvm"), kept, log: module_cache.join("jvm.log") }
    }

    fn is_alive(&self) -> std::io::Result<bool> {
        fs::is_held(&self.mailbox.join("alive"))
    }

    /// Stops the JVM, and returns whether one was running.
    pub fn stop(&self) -> Result<bool> {
        let was_alive = self.is_alive()?;
        fs::absent_is_none(fs_err::remove_file(self.mailbox.join("open")))?;
        process::poll(Some(ENDING), || Ok(!self.is_alive()?))?;
        fs::absent_is_none(fs_err::remove_dir_all(&self.mailbox))?;
        Ok(was_alive)
    }

    /// Sends a request, and returns the answer and whether the JVM was warm. Changed classes need a new JVM, and
    /// changed resources do not.
    pub fn ask(
        &self,
        runtime: &Runtime,
        build: &BuildOutput,
        request: &str,
        progress: &dyn Fn(&str),
    ) -> Result<(String, bool)> {
        let launch = self.launch(runtime, build)?;
        let own = std::env::join_paths(build.classpath.iter().filter(|entry| entry.starts_with(&self.kept)))?;
        let (own, list) = (own.to_string_lossy(), self.mailbox.join("classes.txt"));
        let loaded = fs::read_text(&list)?;
        let is_same = fs::read_text(&self.mailbox.join("open"))? == Some(launch.identity())
            && loaded.as_ref().is_none_or(|loaded| *loaded == own);
        // A request that is still there was given up on, and its answer would be taken for ours.
        let is_free =
            ["request.json", "draft.json", "answer.json"].iter().all(|name| !self.mailbox.join(name).exists());
        // A JVM that has just ended, from idleness or lack of memory, is replaced silently.
        if is_same && is_free && self.is_alive()? {
            fs::write_atomic(&list, &*own)?;
            if let Some(answer) = self.exchange(build, request)? {
                return Ok((answer, loaded.is_some()));
            }
        }
        self.stop()?;
        progress("Starting the renderer");
        fs::write_atomic(&list, &*own)?;
        self.start(launch, runtime)?;
        let answer = self.exchange(build, request)?.ok_or_else(|| {
            let said = tools::error_lines(&fs::decode(&std::fs::read(&self.log).unwrap_or_default()));
            Problem::new(format!("the renderer ended:{said}")).hint(format!("all output is in {}", self.log.display()))
        })?;
        Ok((answer, false))
    }

    /// Starts a JVM with the libraries of the `last` build, so that it is ready when the next build's classes are.
    pub fn start_early(&self, runtime: &Runtime, last: &BuildOutput) -> Result<()> {
        // After a build that failed, such a JVM is waiting already.
        if self.is_alive()? && !self.mailbox.join("classes.txt").exists() {
            return Ok(());
        }
        self.stop()?;
        self.start(self.launch(runtime, last)?, runtime)
    }

    fn launch(&self, runtime: &Runtime, build: &BuildOutput) -> Result<Launch> {
        let libraries = Vec::from_iter(build.classpath.iter().filter(|it| !it.starts_with(&self.kept)).cloned());
        let mut classpath = vec![runtime.probe(&build.classpath, &self.log.with_file_name("build.log"))?];
        classpath.extend(runtime.classpath(&libraries));
        Ok(Launch { java: jdk::program("java")?, classpath: std::env::join_paths(classpath)? })
    }

    fn start(&self, launch: Launch, runtime: &Runtime) -> Result<()> {
        fs::write_atomic(&self.mailbox.join("open"), launch.identity())?;
        let Launch { java, classpath } = launch;
        // Robolectric unpacks its fonts and its native library there.
        let temp = self.mailbox.join("tmp");
        fs_err::create_dir(&temp)?;
        let fixed = [
            "-Xmx2g",
            "-XX:+ExitOnOutOfMemoryError",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-Djava.awt.headless=true",
            "-Drobolectric.offline=true",
            "-Drobolectric.enabledSdks=34",
        ];
        let mut arguments: Vec<OsString> = fixed.map(Into::into).into();
        arguments.extend(OPENED_PACKAGES.map(|package| format!("--add-opens={package}=ALL-UNNAMED").into()));
        arguments.push(with_path("-Drobolectric.dependency.dir=", runtime.folder()));
        arguments.extend([with_path("-Djava.io.tmpdir=", &temp), with_path("-Dgatewalk.mailbox=", &self.mailbox)]);
        arguments.extend(["-cp".into(), classpath]);
        let idle = std::env::var("GATEWALK_UI_IDLE_SECONDS").ok().and_then(|seconds| seconds.parse().ok());
        let log: std::fs::File = fs_err::File::create(&self.log)?.into();
        let mut command = Command::new(java);
        command.arg(tools::argument_file(&self.mailbox.join("java.args"), arguments)?);
        command.args(["gatewalk.probe.Probe", &idle.unwrap_or(IDLE_SECONDS).max(1).to_string()]);
        command.current_dir(&self.mailbox);
        let stdin = Some(fs::hold_for_child(&self.mailbox.join("alive"))?.into());
        Process::from(command).detach(Streams { stdin, stdout: log.try_clone()?.into(), stderr: log.into() })?;
        Ok(())
    }

    /// Hands the request to the JVM and waits for the answer; `None` if the JVM ended first.
    fn exchange(&self, build: &BuildOutput, request: &str) -> Result<Option<String>> {
        let (manifest, apk) = (build.manifest.to_string_lossy(), build.apk.to_string_lossy());
        let resources = properties::write(&[("android_merged_manifest", &manifest), ("android_resource_apk", &apk)])?;
        fs::write_atomic(&self.mailbox.join("resources.properties"), resources)?;
        fs::write_atomic(&self.mailbox.join("request.json"), request)?;
        let file = self.mailbox.join("answer.json");
        if !process::poll(Some(ANSWER_TIMEOUT), || Ok(file.exists() || !self.is_alive()?))? {
            self.stop()?;
            let message = format!("the renderer gave no picture within {} minutes", ANSWER_TIMEOUT.as_secs() / 60);
            return Err(Problem::new(message).hint("look for a custom view that waits or loops").into());
        }
        let answer = fs::absent_is_none(fs_err::read_to_string(&file))?;
        fs::absent_is_none(fs_err::remove_file(file))?;
        Ok(answer)
    }
}
