//! The Android SDK's `android.jar`.

use std::path::PathBuf;

use gatewalk_sys::fs;
use gatewalk_sys::home::user_dir;

use super::files::BuildFiles;
use super::store::Stamp;
use super::{list, path_from_env};

pub const VARIABLES: [&str; 2] = ["ANDROID_HOME", "ANDROID_SDK_ROOT"];
const USUAL_FOLDERS: [&str; 3] = ["Library/Android/sdk", "Android/Sdk", "AppData/Local/Android/Sdk"];

/// The platform of an API level, with or without a minor version or an extension: `android-36`, `android-36.1`.
pub fn android_jar(files: &BuildFiles, level: u32, stamps: &mut Vec<Stamp>) -> Option<PathBuf> {
    let mut sdks = Vec::new();
    for (_, folder) in files.builds() {
        let local = files.root.join(folder).join("local.properties");
        stamps.push(Stamp::of(&local));
        let text = fs::read_text(&local).ok().flatten().unwrap_or_default();
        let value = text.lines().find_map(|line| line.trim().strip_prefix("sdk.dir")?.trim().strip_prefix('='));
        sdks.extend(value.map(|path| PathBuf::from(path.trim().replace("\\:", ":").replace("\\\\", "\\"))));
    }
    sdks.extend(VARIABLES.into_iter().filter_map(path_from_env));
    sdks.extend(user_dir().iter().flat_map(|home| USUAL_FOLDERS.map(|folder| home.join(folder))));
    let is_level = |name: &str| name.split(['-', '.']).nth(1).is_some_and(|number| number == level.to_string());
    sdks.iter().find_map(|sdk| {
        let platforms = sdk.join("platforms");
        stamps.push(Stamp::of(&platforms));
        // The last is the newest, which has all that the others have.
        let jars = list(&platforms).into_iter().rev().filter(|(name, _)| is_level(name));
        jars.map(|(_, platform)| platform.join("android.jar")).find(|jar| jar.is_file())
    })
}
