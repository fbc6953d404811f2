//! The Android SDK's `android.jar`.

use std::path::PathBuf;

use super::files::BuildFiles;
use super::list;
use super::store::Stamp;
use crate::build::sdk;

/// The platform of an API level, with or without a minor version or an extension: `android-36`, `android-36.1`.
pub fn android_jar(files: &BuildFiles, level: u32, stamps: &mut Vec<Stamp>) -> Option<PathBuf> {
    let roots: Vec<_> = files.builds().into_iter().map(|(_, folder)| files.root.join(folder)).collect();
    stamps.extend(roots.iter().map(|root| Stamp::of(&root.join(sdk::LOCAL_PROPERTIES))));
    let is_level = |name: &str| name.split(['-', '.']).nth(1).is_some_and(|number| number == level.to_string());
    sdk::folders(&roots).iter().find_map(|sdk| {
        let platforms = sdk.join("platforms");
        stamps.push(Stamp::of(&platforms));
        // The last platform is the newest, which has all that the others have.
        let jars = list(&platforms).into_iter().rev().filter(|(name, _)| is_level(name));
        jars.map(|(_, platform)| platform.join("android.jar")).find(|jar| jar.is_file())
    })
}
