//! Where the Android SDK lies.

use std::path::{Path, PathBuf};

use gatewalk_sys::fs;
use gatewalk_sys::home::user_dir;

use super::properties;

/// The file at a build's root whose `sdk.dir` names the SDK.
pub const LOCAL_PROPERTIES: &str = "local.properties";
pub const VARIABLES: [&str; 2] = ["ANDROID_HOME", "ANDROID_SDK_ROOT"];
const USUAL_FOLDERS: [&str; 3] = ["Library/Android/sdk", "Android/Sdk", "AppData/Local/Android/Sdk"];

/// The folders that may hold the SDK of the builds in `roots`, the likeliest first.
pub fn folders(roots: &[impl AsRef<Path>]) -> Vec<PathBuf> {
    let named = roots.iter().filter_map(|root| named_by(root.as_ref()));
    let variables = VARIABLES.into_iter().filter_map(|name| std::path::absolute(std::env::var_os(name)?).ok());
    let usual = user_dir().into_iter().flat_map(|home| USUAL_FOLDERS.map(|folder| home.join(folder)));
    named.chain(variables).chain(usual).collect()
}

/// The Android plugin reads a relative `sdk.dir` from the build's root.
fn named_by(root: &Path) -> Option<PathBuf> {
    let text = fs::read_text(&root.join(LOCAL_PROPERTIES)).ok()??;
    Some(root.join(properties::read(&text).get("sdk.dir")?))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_relative_folder_starts_at_its_build() {
        let root = tempfile::tempdir().unwrap();
        fs_err::write(root.path().join("local.properties"), "sdk.directory=other\nsdk.dir=tools/my\\ sdk\n").unwrap();
        assert_eq!(super::folders(&[root.path()])[0], root.path().join("tools/my sdk"));
    }
}
