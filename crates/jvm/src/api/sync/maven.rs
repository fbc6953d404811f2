//! Asking Maven, through its dependency plugin.
//!
//! Maven resolves no files for a module whose siblings are not built. So the project is asked only for versions, and
//! a pom outside it downloads them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_sys::fs;

use super::{BuildToAsk, Resolution, with_path};
use crate::api::classpath::{BuildFiles, Entry, Gap, Origin, repositories};
use crate::api::coordinate::{Coordinate, Module};

const PLUGIN: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct ListedArtifact {
    artifact: Coordinate,
    kind: String,
    classifier: String,
}

/// A line of the plugin's lists: `group:name:type[:classifier]:version:scope[:file] [-- module name]`.
fn parse(line: &str) -> Option<(ListedArtifact, Option<PathBuf>)> {
    let line = line.split(['\u{1b}']).next()?.split(" -- ").next()?.trim().trim_end_matches(" (optional)");
    let parts: Vec<_> = line.split(':').collect();
    let is_scope = |part: &&str| ["compile", "provided", "runtime", "test", "system"].contains(part);
    let scope = parts.iter().skip(4).position(is_scope)? + 4;
    let artifact = Module::new(parts[0], parts[1])?.at(parts[scope - 1])?;
    let classifier = Some(parts[3]).filter(|_| scope > 4).unwrap_or_default();
    let is_word = |text: &str| text.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-".contains(letter));
    let file = Some(parts[scope + 1..].join(":")).filter(|path| !path.is_empty()).map(PathBuf::from);
    let listed = ListedArtifact { artifact, kind: parts[2].into(), classifier: classifier.into() };
    (is_word(parts[2]) && is_word(classifier) && parts[scope] != "system").then_some((listed, file))
}

fn list(
    build: &BuildToAsk,
    arguments: &[String],
    pom: Option<&Path>,
) -> Result<Vec<(ListedArtifact, Option<PathBuf>)>> {
    let output = tempfile::NamedTempFile::new_in(build.scratch)?.into_temp_path();
    let mut command = build.command()?;
    command.args(["--batch-mode", "-DappendOutput=true", "-DoutputEncoding=UTF-8"]);
    command.arg(with_path("-DoutputFile=", &output));
    if let Some(pom) = pom {
        command.arg("--file").arg(pom).env("MAVEN_BASEDIR", &build.folder);
    }
    command.args(arguments);
    build.run(command)?;
    Ok(fs::decode(&fs_err::read(&output)?).lines().filter_map(parse).collect())
}

pub(super) fn ask(build: &BuildToAsk, files: &BuildFiles, answer: &mut Resolution) -> Result<()> {
    let own = files.own_modules();
    let listed = list(build, &[format!("{PLUGIN}:collect")], None)?.into_iter().map(|(listed, _)| listed);
    let wanted: BTreeSet<_> = listed.filter(|it| it.kind != "pom" && !own.contains(&it.artifact.module)).collect();
    let pom = write_downloader(build.scratch, &wanted, files)?;
    // The list of sources goes into the same file, and is told apart by its classifier.
    let mut goals = vec!["-DoutputAbsoluteArtifactFilename=true".into(), format!("{PLUGIN}:list")];
    goals.extend(build.options.sources.then(|| format!("{PLUGIN}:resolve-sources")));
    let downloaded: BTreeMap<_, _> =
        list(build, &goals, Some(&pom))?.into_iter().filter_map(|(listed, file)| Some((listed, file?))).collect();
    for listed in wanted {
        match downloaded.get(&listed) {
            Some(file) if file.extension().is_some_and(|end| end == "jar" || end == "aar") => {
                answer.entries.insert(file.clone(), Entry::new(Some(listed.artifact), Origin::Resolved, file.clone()));
            }
            Some(_) => {}
            None => drop(answer.gaps.insert(Gap::NotCached(listed.artifact))),
        }
    }
    Ok(())
}

/// A build that depends on exactly `wanted`. A pom takes one version of a library, so further ones get a module each.
fn write_downloader(folder: &Path, wanted: &BTreeSet<ListedArtifact>, files: &BuildFiles) -> Result<PathBuf> {
    let (mut rounds, mut times_seen) = (BTreeMap::<usize, String>::new(), BTreeMap::new());
    for ListedArtifact { artifact: Coordinate { module, version }, kind, classifier } in wanted {
        let round = times_seen.entry((module, kind, classifier)).and_modify(|times| *times += 1).or_insert(0);
        *rounds.entry(*round).or_default() += &format!(
            "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{version}</version>\
             <type>{kind}</type><classifier>{classifier}</classifier><exclusions><exclusion><groupId>*</groupId>\
             <artifactId>*</artifactId></exclusion></exclusions></dependency>",
            module.group, module.name
        );
    }
    let repositories: BTreeMap<_, _> = files.poms().flat_map(repositories).collect();
    let repositories: String = repositories.into_values().collect();
    let write = |name: &str, body: String| {
        let file = folder.join(name).join("pom.xml");
        let text = format!(
            "<project><modelVersion>4.0.0</modelVersion><groupId>gatewalk</groupId><artifactId>{name}</artifactId>\
             <version>1</version><packaging>pom</packaging><repositories>{repositories}</repositories>{body}</project>"
        );
        fs::write_atomic(&file, text).map(|()| file)
    };
    let mut modules = String::new();
    for (round, dependencies) in rounds {
        write(&format!("round{round}"), format!("<dependencies>{dependencies}</dependencies>"))?;
        modules += &format!("<module>../round{round}</module>");
    }
    write("all", format!("<modules>{modules}</modules>"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_plugins_lines_are_read_with_classifiers_drives_and_module_names() {
        let read = |line| parse(line).map(|(it, file)| (it.artifact.to_string(), it.classifier, file));
        assert_eq!(read("   a.b:c:jar:1.0:compile -- module c [auto]"), Some(("a.b:c:1.0".into(), "".into(), None)));
        assert_eq!(
            read(r"   a:test:jar:tests:2:test:C:\m 2\t.jar (optional)"),
            Some(("a:test:2".into(), "tests".into(), Some(r"C:\m 2\t.jar".into())))
        );
        assert_eq!(read("The following files have been resolved:"), None);
    }
}
