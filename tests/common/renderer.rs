//! A sandbox that can render: it has a JDK, Maven, a copy of a project, and the machine's shared download of Robolectric.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::common::{GATEWALK, Ran, Sandbox};

pub const TOOLS: [&str; 8] = ["java", "javac", "mvn", "xargs", "expr", "readlink", "which", "echo"];

pub fn given(name: &str) -> PathBuf {
    std::env::var_os(name).unwrap_or_else(|| panic!("{name} is not set; run .ci/ui")).into()
}

pub struct Studio {
    pub sandbox: Sandbox,
    pub binary: PathBuf,
}

impl Studio {
    /// `project` is a folder of tests/fixtures/ui.
    pub fn of(project: &str) -> Self {
        let sandbox = Sandbox::new();
        for tool in TOOLS {
            symlink(which::which(tool).unwrap(), sandbox.bin.join(tool)).unwrap();
        }
        copy_project(&sandbox, project);
        sandbox.commit_all("Start");
        Self { sandbox, binary: GATEWALK.into() }
    }

    pub fn sharing_downloads(self) -> Self {
        share_downloads(&self.sandbox);
        self
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.sandbox.command(&self.binary);
        with_maven(&self.sandbox, &mut command).arg("ui").args(args);
        command
    }

    pub fn ui(&self, args: &[&str]) -> Ran {
        Ran::of(&mut self.command(args))
    }

    #[track_caller]
    pub fn edit(&self, file: &str, from: &str, to: &str) {
        let text = self.sandbox.read(file);
        assert!(text.contains(from), "{file} has no {from}");
        self.sandbox.write(file, text.replacen(from, to, 1));
    }
}

pub fn copy_project(sandbox: &Sandbox, project: &str) {
    let files = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/ui").join(project).join(".");
    Ran::of(sandbox.command("cp").arg("-R").arg(files).arg(".")).exits(0);
}

/// Gradle's daemon is registered in the sandbox, so that `gradle --stop` ends no other.
pub fn with_gradle<'a>(sandbox: &Sandbox, command: &'a mut Command) -> &'a mut Command {
    let base = sandbox.base.display();
    let options = format!(
        "-XX:TieredStopAtLevel=1 -Duser.home={base}/home -Dorg.gradle.daemon.registry.base={base}/daemons \
        \"-Dorg.gradle.jvmargs=-Xmx2g -XX:TieredStopAtLevel=1 -Duser.home={base}/home\""
    );
    command.env("GRADLE_USER_HOME", given("GATEWALK_TEST_GRADLE_HOME")).env("GRADLE_OPTS", options);
    command.env("ANDROID_HOME", given("GATEWALK_TEST_SDK"))
}

pub fn share_downloads(sandbox: &Sandbox) {
    let (shared, own) = (given("GATEWALK_TEST_RENDERER"), sandbox.home.join(".gatewalk/renderer"));
    [&shared, &own].iter().for_each(|folder| std::fs::create_dir_all(folder).unwrap());
    symlink(shared, own.join("runtime")).unwrap();
}

pub fn with_maven<'a>(sandbox: &Sandbox, command: &'a mut Command) -> &'a mut Command {
    // The JVM takes the home folder from the system, not from HOME.
    let (home, repository) = (sandbox.home.display(), given("GATEWALK_TEST_MAVEN_REPO"));
    let options = format!("-XX:TieredStopAtLevel=1 -Duser.home={home} -Dmaven.repo.local={}", repository.display());
    command.env("MAVEN_OPTS", options)
}

impl Drop for Studio {
    fn drop(&mut self) {
        self.ui(&["stop"]);
    }
}
