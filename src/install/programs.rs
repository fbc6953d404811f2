//! Which of the programs that a project needs this machine has.

use std::path::Path;

use gatewalk_jvm::build::{BuildTool, jdk, sdk};
use gatewalk_sys::fs;

const SEPARATORS: [&str; 4] = ["&&", "||", "|", ";"];
const BUILT_IN: &str = "! . : [ [[ cd command echo eval exec exit export false printf pwd set source test time trap true ulimit umask unset wait";
/// What follows one of these is no plain list of commands.
const KEYWORDS: &str = "if for while until case function { (";

/// It reads only plain commands, and stops where the line changes its folder or its PATH.
pub fn missing(command: &str, root: &Path) -> Vec<String> {
    let words = shlex::split(&command.replace("; ", " ; ")).unwrap_or_default();
    let mut missing = Vec::new();
    for (number, call) in words.split(|word| SEPARATORS.contains(&word.as_str())).enumerate() {
        let Some(program) = call.iter().find(|word| !word.contains('=')) else { continue };
        let is_among = |names: &str| names.split(' ').any(|name| name == program);
        let sets_path = call.iter().any(|word| word.starts_with("PATH=")) || is_among("cd source .");
        if sets_path || is_among(KEYWORDS) || program.contains(['$', '`', '(', '*', '~']) {
            break;
        }
        // An earlier part of the line may build a program of the project's.
        let may_be_built = program.contains('/') && number > 0;
        let exists = || root.join(program).is_file() && program.contains('/');
        if !is_among(BUILT_IN)
            && !may_be_built
            && !exists()
            && which::which_in(program, std::env::var_os("PATH"), root).is_err()
        {
            missing.push(program.clone());
        }
    }
    missing
}

/// Where the JDK and the SDK are, and whether a screen can be seen with them.
pub fn android_tools(root: &Path) -> String {
    let javac = jdk::program("javac").ok().map(|javac| fs::resolve(&javac));
    let jdk = javac.as_deref().and_then(|javac| javac.ancestors().nth(2));
    let sdk = sdk::folders(&[root]).into_iter().find(|folder| folder.join("platforms").is_dir());
    let screens = match (jdk, &sdk, BuildTool::Gradle.program(root)) {
        (None, ..) => "Without a JDK, a screen can be seen only on a device.",
        (_, Some(_), Ok(_)) => "Previews and layouts can be drawn with no device.",
        _ => "Without an SDK and Gradle, previews and layouts that use a library can be seen only on a device.",
    };
    let [jdk, sdk] = [jdk, sdk.as_deref()].map(|it| it.map_or("none found".into(), |it| it.display().to_string()));
    format!("JDK: {jdk}. Android SDK: {sdk}. {screens}")
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_program_that_is_plainly_absent_is_named() {
        let root = tempfile::tempdir().unwrap();
        std::fs::write(root.path().join("gradlew"), "").unwrap();
        for (command, expected) in [
            ("./gradlew test", &[][..]),
            ("./mvnw test", &["./mvnw"]),
            ("CI=1 no-such-tool -q && test -d . | no-such-filter", &["no-such-tool", "no-such-filter"]),
            ("test -d . && ./build/run-tests", &[]),
            ("cd app && no-such-tool", &[]),
            (". .venv/bin/activate && no-such-tool", &[]),
            ("ulimit -n 4096; no-such-tool", &["no-such-tool"]),
            ("$RUNNER test", &[]),
        ] {
            assert_eq!(super::missing(command, root.path()), expected, "{command}");
        }
    }
}
