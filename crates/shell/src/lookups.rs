//! Pages that a call fetches, and searches that it makes through folders.

use std::path::PathBuf;

use super::call::Call;
use super::options::Options;
use super::{Effect, HOLE, among, is_literal};

/// A search for one pattern through files that the program finds for itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Search {
    pub pattern: String,
    /// The files and folders named, or else the working folder.
    pub roots: Vec<PathBuf>,
    /// Globs, of which a file must match one if there are any. ripgrep's `-t NAME` is `*.NAME`, and `*.kt` for Kotlin.
    pub filters: Vec<String>,
    /// Whether the search only finds the pattern as typed, in today's files. It is not plain if it counts, inverts,
    /// ignores case, reads ignored or staged files, or lists files for another command.
    pub is_plain: bool,
}

/// How one program spells its options.
struct Dialect {
    valued: &'static str,
    globs: &'static str,
    types: &'static str,
    special: &'static str,
}

const GREP: Dialect = Dialect {
    valued: "e regexp f file m max-count A B C after-context before-context context d directories D devices \
        include exclude exclude-dir exclude-from binary-files label",
    globs: "include",
    types: "",
    special: "x line-regexp a text",
};
const RIPGREP: Dialect = Dialect {
    valued: "e regexp f file m max-count A B C after-context before-context context g glob iglob t type T type-not \
        type-add d max-depth j threads M max-columns E encoding r replace color colors sort sortr max-filesize \
        ignore-file pre engine",
    globs: "g glob iglob",
    types: "t type",
    special: "x line-regexp a text u unrestricted no-ignore no-ignore-vcs z search-zip r replace count-matches json",
};
const GIT_GREP: Dialect = Dialect {
    valued: "e f m max-count A B C after-context before-context context max-depth threads",
    globs: "",
    types: "",
    special: "cached no-index no-exclude-standard",
};
/// The options of `ag` and `ack`.
const ACK: Dialect = Dialect {
    valued: "m max-count A B C after before context G file-search-regex ignore ignore-dir depth type",
    globs: "G file-search-regex",
    types: "type",
    special: "u unrestricted U skip-vcs-ignores z search-zip",
};
const SPECIAL: &str = "i ignore-case v invert-match c count q quiet silent L files-without-match o only-matching";

/// Records the search, if the call is one.
pub fn search(call: &mut Call) {
    let dialect = match call.program {
        "grep" | "egrep" | "fgrep" | "ggrep" => &GREP,
        "rg" => &RIPGREP,
        "ag" | "ack" => &ACK,
        _ => return,
    };
    let options = Options::parse(call.args, dialect.valued);
    let Some((pattern, roots)) = pattern_and_rest(&options) else { return };
    let mut filters = filters(&options, dialect);
    let reads_files = match call.program {
        "rg" if options.has("files type-list") => false,
        "ag" | "ack" if options.has("g") => false,
        "rg" | "ag" | "ack" => !roots.is_empty() || !call.streams.is_fed,
        _ => options.has("r R recursive dereference-recursive") || options.value("d directories") == Some("recurse"),
    };
    if among(call.program, "ag ack") {
        // Each file type is a switch of its own.
        let types = ["kotlin", "java", "xml", "json", "gradle", "groovy", "markdown", "yaml", "toml"];
        filters.extend(types.into_iter().filter(|name| options.has(name)).map(type_glob));
    }
    if reads_files && !roots.contains(&"-") {
        record(call, &options, dialect, pattern, roots, filters);
    }
}

pub fn git_grep(call: &mut Call, args: &[String]) {
    let options = Options::parse(args, GIT_GREP.valued);
    let Some((pattern, rest)) = pattern_and_rest(&options) else { return };
    // What stands between the pattern and `--` is a commit.
    if options.before_dashes.is_some_and(|count| count > options.operands.len() - rest.len()) {
        return;
    }
    let paths = rest.iter().filter(|path| !path.starts_with(":!") && !path.starts_with(":^"));
    let (globs, roots): (Vec<&str>, Vec<&str>) = paths.partition(|path| path.contains('*'));
    record(call, &options, &GIT_GREP, pattern, &roots, globs.into_iter().map(glob).collect());
}

fn pattern_and_rest<'a, 'b>(options: &'b Options<'a>) -> Option<(&'a str, &'b [&'a str])> {
    let patterns: Vec<_> = options.values("e regexp").collect();
    match (patterns.as_slice(), options.operands.as_slice()) {
        _ if options.has("f file help version") => None,
        ([pattern], rest) | ([], [pattern, rest @ ..]) => Some((*pattern, rest)),
        _ => None,
    }
}

fn filters(options: &Options, dialect: &Dialect) -> Vec<String> {
    let globs = options.values(dialect.globs).filter(|glob| !glob.starts_with('!')).map(glob);
    globs.chain(options.values(dialect.types).map(type_glob)).collect()
}

/// The glob in `word`. A bare `*.kt` that the shell leaves alone reaches the program as typed.
fn glob(word: &str) -> String {
    word.replace(HOLE, "")
}

fn type_glob(name: &str) -> String {
    format!("*.{}", if name == "kotlin" { "kt".into() } else { glob(name) })
}

fn record(call: &mut Call, options: &Options, dialect: &Dialect, pattern: &str, roots: &[&str], filters: Vec<String>) {
    let roots = if roots.is_empty() { &["."] } else { roots };
    let roots: Option<Vec<_>> = roots.iter().map(|root| call.locate(root)).collect();
    let Some(roots) = roots.filter(|_| is_literal(pattern)) else { return };
    let feeds_a_command = options.has("l files-with-matches name-only") && !call.streams.is_shown;
    let is_plain = !(options.has(SPECIAL) || options.has(dialect.special) || feeds_a_command);
    call.shell.effects.push(Effect::Search(Search { pattern: pattern.into(), roots, filters, is_plain }));
}

/// Records those of `words` that are literal addresses.
pub fn fetch<'a>(call: &mut Call, words: impl IntoIterator<Item = &'a str>) {
    let is_address = |word: &&str| {
        is_literal(word)
            && word.split_once("://").is_some_and(|(scheme, _)| among(&scheme.to_ascii_lowercase(), "http https kb"))
    };
    call.shell.effects.extend(words.into_iter().filter(is_address).map(|url| Effect::Fetch(url.into())));
}

/// Judges a call of Google's Android CLI. Returns false if it may change files that it does not name.
pub fn android(call: &mut Call) -> bool {
    let options = Options::parse(call.args, "sdk device o output screenshot string");
    match options.operands.as_slice() {
        ["docs", "fetch", urls @ ..] if !options.has("h help") => fetch(call, urls.iter().copied()),
        ["docs" | "info" | "help", ..]
        | ["screen", "resolve"]
        | ["skills" | "sdk" | "emulator", "list" | "find", ..] => {}
        ["layout"] => options.values("o output").for_each(|file| call.write(file)),
        ["screen", "capture"] if options.has("o output") => {
            options.values("o output").for_each(|file| call.write(file));
        }
        _ => return false,
    }
    true
}
