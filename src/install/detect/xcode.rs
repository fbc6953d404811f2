//! The checks of a Swift package, or of an Xcode project by a scheme that it really has.

use super::commands::Purpose;
use super::folder::Folder;

/// The flag and the file for `xcodebuild`: a workspace if there is one, since it holds the project and its dependencies.
pub fn container(folder: &Folder) -> Option<(&'static str, String)> {
    let names = folder.names();
    [("-workspace", ".xcworkspace"), ("-project", ".xcodeproj")]
        .into_iter()
        .find_map(|(flag, ending)| Some((flag, names.iter().find(|name| name.ends_with(ending))?.clone())))
}

pub fn checks(folder: &Folder) -> Vec<(Purpose, String)> {
    let Some(((flag, file), scheme)) =
        container(folder).and_then(|it| scheme(folder, &it.1).map(|scheme| (it, scheme)))
    else {
        let commands = [(Purpose::Build, "swift build".into()), (Purpose::Test, "swift test".into())];
        let commands = commands.into_iter().take(if folder.has("Tests") { 2 } else { 1 });
        return commands.filter(|_| folder.has("Package.swift")).collect();
    };
    // Tests need a simulator by its name, which differs from one machine to the next.
    let destination = if is_for_the_mac(folder) { "platform=macOS" } else { "generic/platform=iOS Simulator" };
    let (purpose, action) = if is_for_the_mac(folder) { (Purpose::Test, "test") } else { (Purpose::Build, "build") };
    let words = ["xcodebuild", flag, &file, "-scheme", &scheme, "-destination", destination, action];
    Vec::from_iter(shlex::try_join(words).map(|command| (purpose, command)))
}

fn is_for_the_mac(folder: &Folder) -> bool {
    let projects = folder.names().into_iter().filter(|name| name.ends_with(".xcodeproj"));
    let settings: String = projects.map(|project| folder.text(&format!("{project}/project.pbxproj"))).collect();
    settings.contains("SDKROOT = macosx") && !settings.contains("iphoneos") && settings.contains("bundle.unit-test")
}

/// A shared scheme, by preference the one named like `container`. With none, Xcode makes one for each project's target.
fn scheme(folder: &Folder, container: &str) -> Option<String> {
    let stem = |name: &str| name.rsplit('/').next().and_then(|name| name.rsplit_once('.')).map(|it| it.0.to_owned());
    let listed = folder.text(&format!("{container}/contents.xcworkspacedata"));
    let listed = regex!(r#"location\s*=\s*"\w+:([^"]+\.xcodeproj)""#).captures_iter(&listed).map(|it| it[1].to_owned());
    let beside = folder.names().into_iter().filter(|name| name.ends_with(".xcodeproj"));
    let projects: Vec<_> = beside.chain(listed).filter(|project| !project.starts_with("Pods/")).collect();
    let shared = |holder: &str| Folder::top(&folder.dir.join(holder).join("xcshareddata/xcschemes")).names();
    let files = [container].into_iter().chain(projects.iter().map(String::as_str)).flat_map(shared);
    let schemes: Vec<_> = files.filter(|file| file.ends_with(".xcscheme")).filter_map(|file| stem(&file)).collect();
    let schemes =
        if schemes.is_empty() { projects.iter().filter_map(|project| stem(project)).collect() } else { schemes };
    let own = stem(container)?;
    schemes.into_iter().min_by_key(|it| (*it != own, !it.starts_with(&own), !it.contains("iOS"), it.len()))
}
