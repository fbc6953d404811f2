//! Programs that plainly write files, and the forms of them that do not.

use super::call::{self, Call};
use super::options::Options;
use super::{Draft, HOLE, among, is_literal, lookups, patch, readers};

/// Records what the call writes. False if the program is not one of these.
pub fn judge(call: &mut Call) -> bool {
    let args = call.args;
    let parse = |valued| Options::parse(args, valued);
    if matches!(args, [only] if among(only, "--help --version")) {
        return false;
    }
    match call.program {
        "tee" | "sponge" => tee(call, &parse("")),
        "touch" => {
            let files = parse("d date r reference t A").operands;
            files.iter().for_each(|file| call.write_draft(file, Some(Draft::Appended(String::new()))));
        }
        "truncate" => write_all(call, &parse("s size r reference").operands),
        "rm" | "rmdir" | "unlink" | "trash" => parse("").operands.iter().for_each(|path| call.remove(path)),
        "mkdir" => make_folders(call, &parse("m mode")),
        "cp" | "mv" | "ln" => transfer(call, &parse("t target-directory S suffix"), call.program == "mv"),
        "install" => match parse("t target-directory S suffix m mode o owner g group") {
            options if options.has("d directory") => make_folders(call, &options),
            options => transfer(call, &options, false),
        },
        "dd" => args.iter().filter_map(|arg| arg.strip_prefix("of=")).for_each(|file| call.write(file)),
        "sed" | "gsed" => sed(call),
        "perl" | "ruby" => interpreter(call),
        "awk" | "gawk" | "mawk" | "nawk" => awk(call),
        "yq" => match parse("o output-format p input-format I indent") {
            options if options.has("i inplace in-place") => {
                let start = if among(options.operand(0), "e eval ea eval-all") { 2 } else { 1 };
                write_all(call, options.operands.get(start..).unwrap_or_default());
            }
            options => call.unknown_unless(!options.has("s split-exp")),
        },
        "patch" => patch::patch(call),
        "apply_patch" | "applypatch" => patch::apply_patch(call),
        "curl" => curl(call),
        "wget" => wget(call),
        "sort" => write_option(call, &parse("o output k t S T"), "o output"),
        "shuf" | "iconv" | "base64" => write_option(call, &parse("o output f t n i w"), "o output"),
        "tree" => write_option(call, &parse("o I P L"), "o"),
        "uniq" => parse("f s w").operands.iter().skip(1).for_each(|file| call.write(file)),
        "xmllint" => {
            args.windows(2).filter(|pair| among(&pair[0], "-o --output")).for_each(|pair| call.write(&pair[1]))
        }
        _ => return false,
    }
    true
}

fn write_all(call: &mut Call, files: &[&str]) {
    files.iter().for_each(|file| call.write(file));
}

fn tee(call: &mut Call, options: &Options) {
    for file in &options.operands {
        let text = call.streams.input.as_ref().filter(|text| call.shell.spend(text.len())).cloned();
        call.write_draft(file, text.and_then(|text| call::printed(text, options.has("a append"))));
    }
    call.output = call.streams.input.take();
}

/// Writes the files that options name, where `-` is standard output.
fn write_option(call: &mut Call, options: &Options, names: &str) {
    options.values(names).filter(|file| *file != "-").for_each(|file| call.write(file));
}

/// Notes the folders that `mkdir` makes. An empty folder is no change, but a later `cp a folder` depends on it.
fn make_folders(call: &mut Call, options: &Options) {
    for folder in &options.operands {
        if let Some(folder) = call.locate(folder) {
            call.shell.disk.note_folder(folder);
        }
    }
}

/// `cp`, `mv`, `ln` and `install`: sources, then a file or a folder to put them in.
pub fn transfer(call: &mut Call, options: &Options, moves: bool) {
    let folder = options.value("t target-directory");
    let (sources, target) = match (folder, options.operands.as_slice()) {
        (Some(folder), sources) => (sources, folder),
        (None, sources @ [_]) if call.program == "ln" => (sources, "."),
        (None, [only]) => return call.unknown_unless(is_literal(only)),
        (None, [sources @ .., target]) => (sources, *target),
        (None, []) => return,
    };
    // `ln -sfn` replaces a link to a folder instead of following it.
    let replaces = options.has("T no-target-directory") || (call.program == "ln" && options.has("n h"));
    let is_into_folder = !replaces
        && (folder.is_some()
            || sources.iter().filter(|source| is_literal(source)).count() > 1
            || target.ends_with('/')
            || call.locate(target).is_some_and(|path| call.shell.disk.is_folder(&path)));
    let is_target_known = call.locate(target).is_some();
    for source in sources {
        if moves {
            call.remove(source);
        }
        let name = source.trim_end_matches('/').rsplit('/').next().unwrap_or(source);
        let links = call.program == "ln" || (call.program == "cp" && options.has("s symbolic-link"));
        let from = call.locate(source).filter(|_| !links);
        let draft = from.map(|from| if moves { Draft::Moved { from, hunks: None } } else { Draft::Copied { from } });
        match (is_target_known, is_into_folder) {
            (false, _) => call.unknown(),
            (true, true) => {
                call.write_draft(&format!("{target}/{}", if options.has("parents") { source } else { name }), draft)
            }
            (true, false) => call.write_draft(target, draft),
        }
    }
}

fn sed(call: &mut Call) {
    // BSD sed takes the backup suffix as a word of its own: `-i ''` or `-i .bak`.
    let is_suffix = |word: &str| word.is_empty() || (word.starts_with('.') && !word.contains('/'));
    let is_bsd = call.args.windows(3).any(|words| {
        words[0].starts_with('-') && !words[0].starts_with("--") && words[0].ends_with('i') && is_suffix(&words[1])
    });
    let options = Options::parse(call.args, if is_bsd { "e f i" } else { "e expression f file l i?" });
    let (script, files) = match options.operands.as_slice() {
        [script, files @ ..] if !options.has("e expression f file") => (Some(*script), files),
        files => (None, files),
    };
    let scripts: Vec<_> = script.into_iter().chain(options.values("e expression")).collect();
    if options.has("i in-place") {
        write_all(call, files);
    } else if options.has("f file") || scripts.iter().any(|script| *script == HOLE || has_write_command(script)) {
        call.unknown();
    } else if let ([script], [file]) = (scripts.as_slice(), files)
        && options.has("n quiet")
    {
        match script.strip_prefix("1,").and_then(|range| range.strip_suffix('p')) {
            Some("$") => call.show(file),
            Some(count) => readers::show_if_within(call, file, count),
            None => {}
        }
    }
}

/// Whether a sed script seems to hold `w FILE`.
fn has_write_command(script: &str) -> bool {
    script.match_indices("w ").any(|(at, _)| {
        let before = script[..at].trim_end_matches(['g', 'p', ' ']);
        before.is_empty() || before.ends_with(|last: char| last.is_ascii_digit() || "/;{$".contains(last))
    })
}

/// `perl -pi -e` and `ruby -pi -e` write their operands; any other script may do anything.
fn interpreter(call: &mut Call) {
    let (options, operands) = Options::leading(call.args, "e E I r i? M? m? F?");
    if !options.has("i") {
        return call.unknown();
    }
    operands.iter().skip(usize::from(!options.has("e E"))).for_each(|file| call.write(file));
}

fn awk(call: &mut Call) {
    let options = Options::parse(call.args, "F v f file i include");
    if options.values("i include").any(|library| library == "inplace") {
        let files = options.operands.iter().skip(usize::from(!options.has("f file")));
        return files.filter(|file| !file.contains('=')).for_each(|file| call.write(file));
    }
    // `>` redirects only in a print statement; elsewhere it compares.
    let code: String = options.operand(0).split('"').step_by(2).collect();
    let redirects =
        code.split([';', '}', '\n']).filter_map(|it| it.split_once("print")).any(|(_, it)| it.contains(['>', '|']));
    call.unknown_unless(!(redirects || options.has("f file") || code.contains("system") || code.contains("getline")));
}

fn curl(call: &mut Call) {
    let valued = "o output output-dir D dump-header c cookie-jar H header d data X request u A e b F T w m x r K C E \
        url referer proxy user-agent";
    let options = Options::parse(call.args, valued);
    let sends = options.has("d data data-raw data-binary data-urlencode json F form T upload-file");
    let gets = options.value("X request").map_or(!sends || options.has("G get"), |method| method == "GET");
    if gets && !options.has("I head") && options.value("o output") != Some("/dev/null") {
        lookups::fetch(call, options.operands.iter().copied().chain(options.values("url")));
    }
    if options.has("O remote-name remote-name-all output-dir K config") {
        return call.unknown();
    }
    write_option(call, &options, "o output D dump-header c cookie-jar");
}

fn wget(call: &mut Call) {
    let options = Options::parse(call.args, "O output-document o a P U T t e referer");
    let output = options.value("O output-document");
    if !options.has("spider post-data post-file method") && output != Some("/dev/null") {
        lookups::fetch(call, options.operands.iter().copied());
    }
    write_option(call, &options, "O output-document");
    call.unknown_unless(output.is_some() || options.has("spider"));
}
