//! A crash or an ANR in text, among whatever else a log or an issue holds.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::{Crash, Frame, Kind, Stack, line, log};

/// How far above its first frame an exception may stand, as its message may have many lines.
const MAX_MESSAGE_LINES: usize = 40;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("it is valid")
}

/// `"main" prio=5 tid=1 Blocked`, or Crashlytics' `main (blocked):tid=1`.
static THREAD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#""([^"]+)"(?: [^"]*?)? tid=(\d+)\b *((?:[A-Za-z]+ ?){0,2})|^\s*(\S.*?) \(([a-z _]+)\):tid=(\d+)"#)
});
static HOLDER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)(?:held by (?:thread |tid=)|поток )(\d+)\b[^ ]*(?: *$| \()"));
/// Here a name is an exception's, however a shrinker has shortened it.
static THROWN: LazyLock<Regex> = LazyLock::new(|| {
    let lead = r#"Caused by:? |Suppressed: |(?:Non-fatal|Fatal) Exception: |Exception (?:in thread "[^"]*" )?"#;
    pattern(&format!(r"^[\s`]*(?:(?:{lead})([\w$.]+)(?::|\s*$)|([\w$]+(?:\.[\w$]+)+|\w+Exception)(?::\s|:?\s*$))(.*)"))
});
/// A terminal's colours, and Markdown's bold.
static NOISE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x1b\[[0-9;]*m|\*\*"));
static PROCESS: LazyLock<Regex> = LazyLock::new(|| pattern(r"Process: ([\w.:]+), PID"));
static VERSION: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^# Version: *(\S.*?)\s*$"));
static ANR: LazyLock<Regex> = LazyLock::new(|| pattern(r"\bANR in |Input dispatching timed out|DALVIK THREADS"));

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Thrown {
        is_fatal: bool,
    },
    Cause,
    Suppressed,
    Thread(u32),
    /// Frames with no exception above them.
    Bare,
}

/// A heading and the frames below it.
struct Block {
    role: Role,
    stack: Stack,
    indent: usize,
    /// The thread that holds the lock which this one waits for.
    waits_for: Option<u32>,
    is_cut: bool,
    /// Which of a log's threads and tags wrote it.
    writer: usize,
}

pub fn read(text: &str) -> Option<Crash> {
    let text = &NOISE.replace_all(&text.replace('\u{a0}', " "), "").into_owned();
    let of_writer =
        |(writer, lines): (usize, Vec<&str>)| blocks(&lines).into_iter().map(move |block| Block { writer, ..block });
    let blocks: Vec<_> = log::by_writer(text).into_iter().enumerate().flat_map(of_writer).collect();
    let has_frames = |block: &&Block| !block.stack.frames.is_empty();
    blocks.iter().find(has_frames)?;
    let is_thread = |block: &&Block| matches!(block.role, Role::Thread(_));
    let is_fatal = |block: &Block| block.role == Role::Thrown { is_fatal: true };
    let is_thrown = |block: &Block| matches!(block.role, Role::Thrown { .. } | Role::Cause);
    let main = blocks.iter().filter(is_thread).find(|block| block.stack.name == "main");
    let leads = |main: &Block| !blocks.iter().take_while(|block| !std::ptr::eq(*block, main)).any(is_thrown);
    let mut crash = match main.or(blocks.iter().find(is_thread)) {
        Some(main) if !blocks.iter().any(is_fatal) && (leads(main) || ANR.is_match(text)) => of_anr(main, &blocks),
        _ => {
            // In a log the newest crash comes last. In any other text the first trace is its subject.
            let first = blocks.iter().rposition(is_fatal).or(blocks.iter().position(is_thrown));
            of_exception(&blocks, first.or(blocks.iter().position(|block| has_frames(&block)))?)
        }
    };
    if crash.kind == Kind::Exception && ANR.is_match(text) && !blocks.iter().any(is_fatal) {
        crash
            .notes
            .push("the log names an ANR without its threads, and this exception may have nothing to do with it".into());
    }
    if let [.., _, last] = &PROCESS.captures_iter(text).map(|found| found[1].to_owned()).dedup().collect::<Vec<_>>()[..]
    {
        crash.notes.push(format!("several processes have crashed, and the last is {last}"));
    }
    crash.version = VERSION.captures(text).map(|found| found[1].into());
    Some(crash)
}

fn of_exception(blocks: &[Block], first: usize) -> Crash {
    let (mut chain, mut suppressed_at) = (vec![&blocks[first]], None);
    let goes_on =
        |it: &&Block| it.writer == blocks[first].writer && !matches!(it.role, Role::Thrown { .. } | Role::Thread(_));
    for block in blocks[first + 1..].iter().take_while(goes_on) {
        match block.role {
            Role::Suppressed => suppressed_at = suppressed_at.or(Some(block.indent)),
            // The causes of a suppressed exception are indented as it is.
            Role::Cause if suppressed_at.is_none_or(|indent| block.indent < indent || indent == chain[0].indent) => {
                suppressed_at = None;
                chain.push(block);
            }
            _ => {}
        }
    }
    let (mut notes, root) = (Vec::new(), chain[chain.len() - 1]);
    let names_a_cause = line::exception(&root.stack.message).is_some_and(|(_, name, rest)| {
        name.contains('.')
            && name != root.stack.name
            && (rest.is_empty() || root.stack.message.contains(&format!("{name}:")))
    });
    if root.is_cut || root.stack.frames.is_empty() || names_a_cause {
        notes.push("the trace is cut off, so a deeper cause may be missing".into());
    }
    if matches!(chain[0].role, Role::Bare | Role::Cause) {
        notes.push("the start of the trace is cut off".into());
    }
    let traces = blocks.iter().filter(|block| matches!(block.role, Role::Thrown { .. })).count();
    if traces > 1 {
        let which = if chain[0].role == (Role::Thrown { is_fatal: true }) { "last fatal one" } else { "first" };
        notes.push(format!("there are {traces} traces, and this is the {which}"));
    }
    Crash { stacks: chain.into_iter().map(|block| block.stack.clone()).collect(), notes, ..Crash::default() }
}

fn of_anr(main: &Block, blocks: &[Block]) -> Crash {
    let (mut chain, mut notes) = (vec![main], Vec::new());
    // A dump may go on with other processes, whose threads have the same numbers.
    let from_main = blocks.iter().skip_while(|block| !std::ptr::eq(*block, main));
    while let Some(holder) = chain[chain.len() - 1].waits_for {
        if chain.iter().any(|block| block.role == Role::Thread(holder)) {
            notes.push("these threads wait for each other, which is a deadlock".into());
            break;
        }
        match from_main.clone().chain(blocks).find(|block| block.role == Role::Thread(holder)) {
            Some(block) => chain.push(block),
            None => {
                notes.push(format!("the report is cut off: thread {holder} holds the lock, and is not in it"));
                break;
            }
        }
    }
    if main.stack.frames.is_empty() {
        notes.push("the main thread has no frame of the JVM's; native ones are not read".into());
    }
    if main.is_cut {
        notes.push("the main thread's frames are cut off".into());
    }
    Crash { kind: Kind::Anr, version: None, stacks: chain.into_iter().map(|it| it.stack.clone()).collect(), notes }
}

fn blocks(lines: &[&str]) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    // The lines since the last frame, and whether frames may still be added to the last block.
    let (mut above, mut is_open): (Vec<&str>, _) = (Vec::new(), false);
    for &line in lines.iter().filter(|line| !line.trim().is_empty()) {
        if let Some(thread) = thread(line) {
            blocks.push(thread);
            (above, is_open) = (Vec::new(), true);
        }
        let last = blocks.last_mut().filter(|_| is_open);
        let start = line.trim_start();
        match (frame(line), last) {
            (Some(frame), Some(last)) if above.is_empty() => {
                last.stack.frames.push(frame);
                last.is_cut = false;
            }
            (Some(frame), _) => {
                blocks.extend(headings(&std::mem::take(&mut above)));
                blocks.last_mut().expect("there is a heading").stack.frames.push(frame);
                is_open = true;
            }
            (None, Some(last)) if let Some(holder) = HOLDER.captures(line.trim_end_matches('.')) => {
                last.waits_for = last.waits_for.or(holder[1].parse().ok());
            }
            (None, Some(last)) if above.is_empty() && is_within_stack(start, last) => {
                let is_half_a_frame = start.starts_with("at ") && !start.contains(')');
                last.is_cut |= is_half_a_frame
                    || start.trim_end() == "..."
                    || start.contains("frames omitted")
                    || start.contains("additional frame");
            }
            // A cause may have no frame of its own, but only "... 9 more".
            (None, _) if start.starts_with("... ") && !above.is_empty() => {
                blocks.extend(headings(&std::mem::take(&mut above)).into_iter().filter(|it| it.role == Role::Cause));
            }
            (None, _) => above.push(line),
        }
    }
    // A trace may be cut off right below a cause.
    let last = above.iter().take(MAX_MESSAGE_LINES).filter_map(|line| heading(line, &[]));
    blocks.extend(last.filter(|block| is_open && block.role == Role::Cause && block.stack.name.contains('.')));
    blocks
}

/// Whether a line that is no frame belongs among the frames of `block`, as a lock or a native frame does.
fn is_within_stack(line: &str, block: &Block) -> bool {
    let is_own_heading = matches!(block.role, Role::Thread(_)) && thread(line).is_some();
    let marks = ["at ", "- ", "| ", "#0", "#1", "#2", "native: ", "...", "(Coroutine", "(no managed"];
    is_own_heading || marks.iter().any(|mark| line.starts_with(mark)) || line.contains("additional frame")
}

fn thread(line: &str) -> Option<Block> {
    // Firebase's MCP server gives a thread no number.
    if let Some(name) = line.trim().strip_prefix("Thread: ").and_then(|rest| rest.strip_suffix(" (crashed)")) {
        return thread(&format!("\"{name}\" tid=0"));
    }
    let found = line.contains("tid=").then(|| THREAD.captures(line))??;
    let either = |a, b| found.get(a).or(found.get(b)).map_or("", |part| part.as_str().trim());
    let stack = Stack { name: either(1, 4).into(), message: either(3, 5).into(), frames: Vec::new() };
    Some(Block {
        role: Role::Thread(either(2, 6).parse().ok()?),
        stack,
        indent: 0,
        waits_for: None,
        is_cut: false,
        writer: 0,
    })
}

/// The block that the frames below `above` belong to, after the exceptions that have no frames of their own.
fn headings(above: &[&str]) -> Vec<Block> {
    let above = &above[above.len().saturating_sub(MAX_MESSAGE_LINES)..];
    let is_labelled =
        |line: &str| ["Caused by", "Suppressed: "].iter().any(|label| line.trim_start().starts_with(label));
    let named = |at: &usize| heading(above[*at], &[]).is_some();
    // A message may name other exceptions, so the line that a tool's label announces comes before them.
    let announced = |at: &usize| {
        let before = &above[at.saturating_sub(2)..=*at];
        is_labelled(above[*at]) || before.iter().any(|line| is_fatal_mark(line))
    };
    let candidates: Vec<_> = (0..above.len()).filter(named).collect();
    let Some(&first) = candidates.iter().find(|at| announced(at)).or(candidates.last()) else {
        // Right below Android's own two lines, even a name such as `xq` is the exception's.
        let below = above
            .iter()
            .rposition(|line| is_fatal_mark(line) || PROCESS.is_match(line))
            .and_then(|at| above.get(at + 1));
        if let Some(block) = below.and_then(|line| heading(&format!("Exception {}", line.trim()), &[])) {
            return vec![Block { role: Role::Thrown { is_fatal: true }, ..block }];
        }
        return vec![Block {
            role: Role::Bare,
            stack: Stack::default(),
            indent: 0,
            waits_for: None,
            is_cut: false,
            writer: 0,
        }];
    };
    let mut starts: Vec<_> = candidates.iter().copied().filter(|at| *at > first && is_labelled(above[*at])).collect();
    starts.insert(0, first);
    let ends = starts.iter().skip(1).copied().chain([above.len()]);
    let is_fatal = above[first.saturating_sub(2)..=first].iter().any(|line| is_fatal_mark(line));
    let block = |(&start, end): (&usize, usize)| {
        let block = heading(above[start], &above[start + 1..end])?;
        let is_thrown = matches!(block.role, Role::Thrown { .. });
        Some(if is_thrown { Block { role: Role::Thrown { is_fatal }, ..block } } else { block })
    };
    starts.iter().zip(ends).filter_map(block).collect()
}

fn is_fatal_mark(line: &str) -> bool {
    ["FATAL EXCEPTION", "Fatal Exception: ", "Exception in thread "].iter().any(|mark| line.contains(mark))
}

/// `more` holds the further lines of the message.
fn heading(line: &str, more: &[&str]) -> Option<Block> {
    let labelled = THROWN.captures(line).and_then(|it| Some((it.get(1).or(it.get(2))?.as_str(), it.get(3)?.as_str())));
    // A logger's name or a version may look like a class.
    let is_class = |name: &str| !name.starts_with(|c: char| c.is_ascii_digit());
    let (name, message) = labelled
        .filter(|(name, _)| is_class(name))
        .or_else(|| line::exception(line).map(|(_, name, rest)| (name, rest)))?;
    let role = match line.trim_start_matches([' ', '\t', '`', '\u{a0}']) {
        start if start.starts_with("Caused by") => Role::Cause,
        start if start.starts_with("Suppressed: ") => Role::Suppressed,
        _ => Role::Thrown { is_fatal: false },
    };
    let message = [&[message], more].concat().join(" ").trim().into();
    let stack = Stack { name: name.into(), message, frames: Vec::new() };
    Some(Block { role, stack, indent: line.len() - line.trim_start().len(), waits_for: None, is_cut: false, writer: 0 })
}

fn frame(line: &str) -> Option<Frame> {
    let without_place = || {
        Some((line.trim().strip_prefix("at ")?, ""))
            .filter(|(name, _)| !name.contains([' ', '(']) && name.matches('.').count() > 2)
    };
    let (name, place) = line::frame(line).or_else(without_place)?;
    // An exception's message may quote a frame.
    if THROWN.is_match(line) {
        return None;
    }
    let (file, number) = match place.rsplit_once(':') {
        Some((file, number)) if number.parse::<i64>().is_ok() => (file, number.parse().ok()),
        _ => (place, None),
    };
    Frame::named(name, Some(file).filter(|file| !file.starts_with('-') && *file != "Unknown Source"), number)
}
