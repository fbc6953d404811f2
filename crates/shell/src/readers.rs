//! Programs that change no file, and those among them that print a whole one.

use super::call::Call;
use super::options::Options;
use super::{HOLE, among, lookups};

/// The longest format of `printf` that is followed through several rounds of values.
const MAX_REPEATED_FORMAT_BYTES: usize = 64;

/// Whether `program` leaves files alone whatever its arguments. A `match` needs no table built at start-up.
#[rustfmt::skip]
pub fn never_writes(program: &str) -> bool {
    matches!(program,
        // These are the shell's own commands.
        ":" | "[" | "test" | "true" | "false" | "echo" | "printf" | "pwd" | "exit" | "return" | "break" | "continue"
        | "set" | "shopt" | "setopt" | "wait" | "sleep" | "type" | "hash" | "alias" | "unalias" | "jobs" | "dirs"
        | "disown" | "umask" | "ulimit" | "history" | "help" | "clear" | "kill"
        // These find and describe files.
        | "ls" | "eza" | "exa" | "stat" | "file" | "du" | "df" | "which" | "whereis" | "locate" | "mdfind" | "basename"
        | "dirname" | "realpath" | "readlink" | "grep" | "egrep" | "fgrep" | "ggrep" | "zgrep" | "rg" | "ag" | "ack"
        | "wc" | "cloc" | "tokei" | "diff" | "cmp" | "comm" | "md5" | "md5sum" | "shasum" | "sha1sum" | "sha256sum"
        | "sha512sum" | "cksum" | "zipinfo" | "identify"
        // These are filters.
        | "cut" | "tr" | "paste" | "join" | "column" | "fold" | "fmt" | "rev" | "tac" | "expand" | "od" | "hexdump"
        | "strings" | "jq" | "zcat" | "seq" | "yes" | "expr" | "bc" | "numfmt" | "envsubst"
        // These describe the machine.
        | "date" | "cal" | "uname" | "hostname" | "whoami" | "id" | "groups" | "printenv" | "locale" | "ps" | "pgrep"
        | "top" | "lsof" | "free" | "uptime" | "nproc" | "lscpu" | "sw_vers" | "getconf" | "netstat" | "ss" | "dig"
        | "nslookup" | "ping" | "man" | "tty" | "tput" | "uuidgen" | "pbcopy" | "pbpaste"
        // These inspect compiled code.
        | "javap" | "jps" | "jstack" | "dexdump" | "apkanalyzer" | "nm" | "objdump" | "readelf" | "otool" | "ldd"
        | "shellcheck"
    )
}

/// Whether the call is known to change no file. Records what it shows or prints.
pub fn judge(call: &mut Call) -> bool {
    let args = call.args;
    let parse = |valued| Options::parse(args, valued);
    match call.program {
        _ if matches!(args, [only] if among(only, "--help --version -version")) => {}
        "cat" => print_whole(call, &parse("")),
        "nl" => print_whole(call, &parse("b d f h i l n s v w")),
        "less" | "more" => print_whole(call, &parse("p")),
        "bat" | "batcat" => match parse("l language style paging color theme r line-range") {
            options if options.has("r line-range") => {}
            options => print_whole(call, &options),
        },
        "head" | "tail" => head_or_tail(call),
        "echo" => call.output = Some(echo(args)),
        "printf" => call.output = printf(args),
        "pwd" => call.output = call.cwd.as_deref().and_then(|cwd| cwd.to_str()).map(String::from),
        "which" => call.output = parse("").operands.first().map(|name| format!("{HOLE}/bin/{name}")),
        "android" => return lookups::android(call),
        program => {
            lookups::search(call);
            return never_writes(program) || only_queries(program, args);
        }
    }
    true
}

fn print_whole(call: &mut Call, options: &Options) {
    match (options.operands.as_slice(), call.source) {
        ([] | ["-"], Some(file)) => call.show(file),
        ([] | ["-"], None) if call.program == "cat" && options.has_only("u") => call.output = call.streams.input.take(),
        (files, _) => files.iter().for_each(|file| call.show(file)),
    }
}

fn head_or_tail(call: &mut Call) {
    let options = Options::parse(call.args, "n lines c bytes");
    let bare_count = call.args.first().and_then(|first| first.strip_prefix('-')).filter(|it| it.parse::<u32>().is_ok());
    let count = options.value("n lines").or(bare_count).unwrap_or("10");
    for file in &options.operands {
        match count {
            _ if options.has("c bytes") => {}
            "+1" if call.program == "tail" => call.show(file),
            _ if count.starts_with('+') => {}
            _ => show_if_within(call, file, count),
        }
    }
}

/// Asking for `count` lines shows the whole of a file that has no more than that.
pub fn show_if_within(call: &mut Call, file: &str, count: &str) {
    if call.streams.is_shown
        && let Ok(count) = count.parse()
        && call.read(file).is_some_and(|text| text.lines().nth(count).is_none())
    {
        call.show(file);
    }
}

fn echo(args: &[String]) -> String {
    let (flags, words) = args.split_at(args.iter().take_while(|arg| among(arg, "-n -e -E -ne -en")).count());
    let text = words.join(" ") + if flags.iter().any(|flag| flag.contains('n')) { "" } else { "\n" };
    if flags.iter().any(|flag| flag.contains('e')) { unescape(&text) } else { text }
}

/// What `printf` prints, if its format has nothing but `%s` in it.
fn printf(args: &[String]) -> Option<String> {
    let (format, values) = args.split_first().filter(|(format, _)| *format != "-v")?;
    let (format, values) = if format == "--" { values.split_first()? } else { (format, values) };
    let pieces: Vec<_> = format.split("%s").map(unescape).collect();
    let slots = pieces.len() - 1;
    // The format is used again for as long as there are values.
    let rounds = if slots == 0 { 1 } else { values.len().div_ceil(slots).max(1) };
    if pieces.iter().any(|piece| piece.contains('%')) || (rounds > 1 && format.len() > MAX_REPEATED_FORMAT_BYTES) {
        return None;
    }
    let (mut text, mut values) = (String::new(), values.iter().map(String::as_str));
    for _ in 0..rounds {
        text.push_str(&pieces[0]);
        pieces[1..].iter().for_each(|piece| text.extend([values.next().unwrap_or_default(), piece]));
    }
    Some(text)
}

fn unescape(text: &str) -> String {
    let (mut plain, mut characters) = (String::with_capacity(text.len()), text.chars());
    while let Some(character) = characters.next() {
        match (character == '\\').then(|| characters.next()).flatten() {
            None => plain.push(character),
            Some('n') => plain.push('\n'),
            Some('t') => plain.push('\t'),
            Some('r') => plain.push('\r'),
            Some(same @ ('\\' | '"')) => plain.push(same),
            Some(_) => plain.push_str(HOLE),
        }
    }
    plain
}

/// Tools that change files in general, called in a way that only asks them something.
fn only_queries(program: &str, args: &[String]) -> bool {
    let first = args.first().map_or("", String::as_str);
    let has = |flags: &str| args.iter().any(|arg| among(arg, flags));
    let verb_in = |valued: &str, verbs: &str| among(Options::parse(args, valued).operand(0), verbs);
    match program {
        "gradle" | "gradlew" => only_reports(args),
        // Whatever else adb does happens on the device.
        "adb" => !verb_in("s t H P L", "pull bugreport backup keygen"),
        // The index of ast-index lies in the user's cache, outside the project.
        "ast-index" => verb_in(
            "format",
            "search symbol class refs usages implementations callers call-tree hierarchy \
            outline file deps dependents composables previews xml-usages resource-usages stats db-path update rebuild",
        ),
        "aapt" | "aapt2" => among(first, "dump d list l version"),
        "sdkmanager" => has("--list --list_installed"),
        "avdmanager" => has("list"),
        "emulator" => has("-list-avds"),
        "xcodebuild" => has("-list -showsdks -showBuildSettings -showdestinations"),
        "simctl" => first == "list",
        "keytool" => has("-list -printcert"),
        "unzip" => Options::parse(args, "d x P").has("l p t v Z c"),
        "tar" | "jar" => {
            has("--list") || (!first.starts_with("--") && first.contains('t') && !first.contains(['x', 'c']))
        }
        "gzip" | "gunzip" | "xz" | "bzip2" | "zstd" => Options::parse(args, "").has("c stdout l list t test"),
        "xxd" => Options::parse(args, "l s c g").operands.len() < 2,
        "node" | "python" | "python3" if matches!(args, [only] if among(only, "-v -V")) => true,
        "python" | "python3" => matches!(args, [_, tool] | [_, tool, _] if first == "-m" && tool == "json.tool"),
        "npm" | "pnpm" | "yarn" => verb_in("", "ls list view info why outdated root") || args == ["-v"],
        "pip" | "pip3" | "brew" => verb_in("", "list show freeze info search"),
        "cargo" => verb_in("", "tree metadata search"),
        "go" => verb_in("", "version doc list"),
        "docker" | "podman" => verb_in("", "ps images logs inspect version info"),
        "kubectl" => verb_in("n namespace context", "get describe logs version"),
        _ => false,
    }
}

/// Whether Gradle is asked only for reports, and to build nothing.
fn only_reports(args: &[String]) -> bool {
    const REPORTS: &str = "help tasks projects properties dependencies dependencyInsight buildEnvironment \
        androidDependencies signingReport sourceSets javaToolchains outgoingVariants";
    let options = Options::parse(args, "p project-dir configuration dependency task group console property P D x");
    let is_report = |task: &&str| task.rsplit(':').next().is_some_and(|name| among(name, REPORTS));
    !options.has("write-locks update-locks write-verification-metadata M")
        && (options.has("m dry-run v version status stop")
            || (!options.operands.is_empty() && options.operands.iter().all(is_report)))
}
