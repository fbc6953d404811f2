//! Tests against jars from Maven Central, which `.ci/jvm` fetches.

use std::path::PathBuf;
use std::process::Command;

use super::{open, shown, verdict};
use crate::api::library::declaration::{Declaration, Kind, Level};
use crate::api::library::{Library, diff, source};

/// The source of only one declaration in this many is looked up, as each search reads its jar anew.
const STEP: usize = 11;
const STDLIB: &str = "kotlin-stdlib-2.2.20";
const COROUTINES: &str = "kotlinx-coroutines-core-jvm-1.10.2";

fn given(variable: &str) -> PathBuf {
    std::env::var_os(variable).expect("run this through .ci/jvm").into()
}

fn jar(name: &str) -> PathBuf {
    given("GATEWALK_TEST_JARS").join(format!("{name}.jar"))
}

fn levels(name: &str, symbol: &str) -> Vec<Option<Level>> {
    let library = open(jar(name));
    let mut levels: Vec<_> = library.find(symbol).unwrap().iter().map(Declaration::level).collect();
    assert_eq!(library.warnings(), [""; 0]);
    levels.dedup();
    levels
}

fn flat(library: &Library) -> Vec<Declaration> {
    let with_members = |mut found: Declaration| std::mem::take(&mut found.members).into_iter().chain([found]);
    library.everything().into_iter().flat_map(with_members).collect()
}

#[test]
#[ignore = "needs real jars: .ci/jvm"]
fn media_type_parse_becomes_an_error() {
    assert_eq!(levels("okhttp-3.14.9", "MediaType.parse"), [None]);
    assert_eq!(levels("okhttp-4.12.0", "MediaType.parse"), [Some(Level::Error)]);
    let (old, new) = (open(jar("okhttp-3.14.9")), open(jar("okhttp-4.12.0")));
    assert!(shown(&old, "MediaType.parse").ends_with("static fun parse(string: String!): MediaType?"));
    assert!(shown(&new, "MediaType.parse").contains("replace with `mediaType.toMediaTypeOrNull()`"));
    assert_eq!(verdict(&new, "okhttp3.MediaType.Companion.parse"), "error");
    assert_eq!(verdict(&new, "okhttp3.MediaType.Companion.toMediaTypeOrNull"), "usable");
    assert_eq!(verdict(&old, "okhttp3.MediaType.Companion.toMediaTypeOrNull"), "missing");
    assert_eq!(diff(&old, &new, Some("MediaType.parse")).unwrap().changed.len(), 1);
}

#[test]
#[ignore = "needs real jars: .ci/jvm"]
fn response_body_stops_being_nullable() {
    assert!(shown(&open(jar("okhttp-4.12.0")), "Response.body").contains("\nval body: ResponseBody?\n"));
    assert!(shown(&open(jar("okhttp-jvm-5.1.0")), "Response.body").contains("\nval body: ResponseBody\n"));
}

#[test]
#[ignore = "needs real jars: .ci/jvm"]
fn flow_operators_arrive() {
    assert_eq!(levels("kotlinx-coroutines-core-jvm-1.8.1", "Flow.chunked"), []);
    assert_eq!(
        shown(&open(jar("kotlinx-coroutines-core-jvm-1.9.0")), "Flow.chunked"),
        "import kotlinx.coroutines.flow.chunked\n// needs @OptIn(kotlinx.coroutines.ExperimentalCoroutinesApi::class)\n\
        fun <T> Flow<T>.chunked(size: Int): Flow<List<T>>"
    );
    assert_eq!(levels("kotlinx-coroutines-core-jvm-1.9.0", "Flow.any"), []);
    assert_eq!(levels(COROUTINES, "Flow.any"), [None]);
}

#[test]
#[ignore = "needs real jars: .ci/jvm"]
fn a_member_is_found_through_a_value() {
    assert!(
        shown(&open(jar(COROUTINES)), "Dispatchers.Main.immediate").ends_with("val immediate: MainCoroutineDispatcher")
    );
    assert!(shown(&open(jar("okhttp-4.12.0")), "Response.body.string").ends_with("fun string(): String"));
    assert!(shown(&open(jar("okhttp-4.12.0")), "Protocol.HTTP_2.toString").ends_with("fun toString(): String"));
    assert!(shown(&open(jar("okhttp-3.14.9")), "CacheControl.FORCE_CACHE.noStore").ends_with("fun noStore(): Boolean"));
}

#[test]
#[ignore = "needs real jars: .ci/jvm"]
fn run_blocking_test_goes_from_warning_to_error() {
    assert_eq!(levels("kotlinx-coroutines-test-jvm-1.8.1", "runBlockingTest"), [Some(Level::Warning)]);
    assert_eq!(levels("kotlinx-coroutines-test-jvm-1.9.0", "runBlockingTest"), [Some(Level::Error)]);
}

#[test]
#[ignore = "needs real jars: .ci/jvm"]
fn ktor_drops_read_text() {
    assert_eq!(levels("ktor-client-core-jvm-2.3.12", "HttpResponse.readText"), [Some(Level::Error)]);
    assert_eq!(levels("ktor-client-core-jvm-3.0.0", "HttpResponse.readText"), []);
    assert!(shown(&open(jar("ktor-client-core-jvm-3.0.0")), "HttpResponse.readBytes").contains("`readRawBytes()`"));
}

#[test]
#[ignore = "needs real jars: .ci/jvm"]
fn the_standard_library_has_built_ins_and_moved_packages() {
    let library = open(jar(STDLIB));
    assert!(shown(&library, "kotlin.collections.List").contains("abstract operator fun get(index: Int): E"));
    assert!(shown(&library, "MutableList.isEmpty").contains("fun isEmpty(): Boolean"));
    assert!(shown(&library, "List.map").contains("Iterable<T>.map(transform: (T) -> R): List<R>"));
    assert!(shown(&library, "Int.seconds").contains("import kotlin.time.Duration.Companion.seconds"));
    assert!(shown(&library, "File.readText").contains("File.readText(charset: Charset = ...): String"));
    assert_eq!(levels(STDLIB, "String.toUpperCase"), [Some(Level::Error)]);
    for import in ["kotlin.io.path.readText", "kotlin.js.JsName", "kotlin.Int.Companion.MAX_VALUE", "kotlin.arrayOf"] {
        assert_eq!(verdict(&library, import), "usable", "{import}");
    }
}

#[test]
#[ignore = "needs a JVM and real jars: .ci/jvm"]
fn every_public_declaration_agrees_with_kotlin_metadata_jvm() {
    let classpath = given("GATEWALK_TEST_ORACLE");
    for (name, count) in [(STDLIB, 6665), (COROUTINES, 744), ("okhttp-4.12.0", 1859), ("okhttp-jvm-5.1.0", 1934)] {
        let ran = Command::new("java").arg("-cp").arg(&classpath).arg("Oracle").arg(jar(name)).output().unwrap();
        assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
        let printed = String::from_utf8(ran.stdout).unwrap();
        let mut theirs: Vec<_> = printed.lines().map(|line| line.rsplit_once('\t').unwrap()).collect();
        let mut ours = as_the_oracle_prints(&open(jar(name)));
        theirs.sort();
        ours.sort();

        for ((declaration, level), (expected, expected_level)) in ours.iter().zip(&theirs) {
            assert_eq!(declaration, expected, "{name}");
            assert!(*expected_level == "?" || level == expected_level, "{declaration}: {level}, not {expected_level}");
        }
        assert_eq!((ours.len(), theirs.len()), (count, count), "{name}");
    }
}

/// What is public or protected in Kotlin class files, hidden or not, and each with its own deprecation.
fn as_the_oracle_prints(library: &Library) -> Vec<(String, String)> {
    use crate::api::library::declaration::Visibility::Protected;
    let mut rows: Vec<_> = library.indexes[0].rows().filter(|row| row.entry.ends_with(".class")).collect();
    rows.sort_by_key(|row| row.entry);
    rows.dedup_by_key(|row| row.entry);
    let mut lines = Vec::new();
    for row in rows {
        let decoded = library.decode(0, &row).unwrap_or_else(|| panic!("{:?}", library.warnings()));
        for found in decoded.declarations.iter().filter(|found| !found.facts.is_java) {
            if found.kind.is_class() && library.class(&found.name).unwrap().visibility > Protected {
                continue;
            }
            for found in found.members.iter().chain([found]).filter(|found| found.visibility <= Protected) {
                let line = format!("{}\t{}", found.name, found.qualified_signature.replace('`', ""));
                lines.push((line, found.level().map_or("-".to_owned(), |level| level.to_string())));
            }
        }
    }
    lines
}

#[test]
#[ignore = "needs real jars: .ci/jvm"]
fn sources_are_found_for_what_someone_wrote() {
    let made_by_compiler = ["copy", "component", "equals", "hashCode", "toString", "values", "valueOf"];
    for name in ["okhttp-3.14.9", "okhttp-4.12.0", COROUTINES] {
        let mut written = flat(&open(jar(name)));
        written.retain(|found| {
            found.kind != Kind::Constructor
                && !made_by_compiler.contains(&found.short_name().trim_end_matches(char::is_numeric))
        });
        // This class's members are delegated with `by`.
        written.retain(|found| found.owner() != Some("kotlinx.coroutines.channels.ConflatedBroadcastChannel"));
        let is_found = |found: &&Declaration| {
            let text = source(&jar(&format!("{name}-sources")), found).unwrap();
            text.is_some_and(|text| text.contains(found.short_name()) || found.kind == Kind::Companion)
        };
        let lost: Vec<_> =
            written.iter().step_by(STEP).filter(|found| !is_found(found)).map(|found| &found.name).collect();
        assert_eq!(lost, [""; 0], "{name}");
    }
}
