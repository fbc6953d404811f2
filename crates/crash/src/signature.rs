//! Knowing a JVM crash again by its exception and the app's own top frames.

use super::line::{self, exception};

/// How many of the app's frames describe a crash.
const FRAMES: usize = 3;
/// Only this many exceptions count: the last ones, which in a log are the newest.
const MAX_CAUSES: usize = 8;
/// How far above a single frame its exception may stand.
const MESSAGE_LINES: usize = 3;

/// Packages whose frames say little about which crash it is.
const LIBRARIES: &str = "java. javax. jdk. sun. com.sun. libcore. dalvik. kotlin. kotlinx. android. androidx. \
    com.android.internal. com.android.server. com.android.okhttp. com.android.org. com.google.android. \
    com.google.firebase. com.google.gson. com.google.common. com.google.protobuf. com.squareup. okhttp3. okio. \
    retrofit2. io.reactivex. rx. dagger. org.koin. coil. coil3. com.bumptech. io.ktor. io.mockk. org.mockito. \
    org.junit. junit. org.robolectric. org.jetbrains. org.gradle. org.apache. org.json. org.springframework. \
    com.fasterxml. timber.";

/// One exception of a chain of causes.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct ExceptionCause {
    /// The exception's class, without its package.
    pub exception: String,
    pub message: String,
    /// The top frames, each as `Class.method`.
    pub frames: Vec<String>,
}

/// A text's stack traces, and the lines that are no part of one.
#[derive(Debug, Default)]
pub struct Split {
    pub causes: Vec<ExceptionCause>,
    pub prose: String,
}

pub fn split(text: &str) -> Split {
    let mut split = Split::default();
    let lines = text.lines().filter(|line| !line.trim().is_empty());
    let mut lines: Vec<_> = lines.map(|line| (line, line::frame(line).map(|(name, _)| name))).collect();
    // A frame that stands alone, with no exception named right above it, is only quoted in a sentence.
    for at in 0..lines.len() {
        let goes_on = lines.get(at + 1).is_some_and(|(_, frame)| frame.is_some());
        let above = || lines[..at].iter().rev().take(MESSAGE_LINES);
        let follows = || {
            above().take(1).any(|(_, frame)| frame.is_some())
                || above().any(|(line, frame)| frame.is_none() && exception(line).is_some())
        };
        if lines[at].1.is_some() && !goes_on && !follows() {
            lines[at].1 = None;
        }
    }
    let mut runs = lines.chunk_by(|a, b| a.1.is_some() == b.1.is_some()).peekable();
    let mut library_only = Vec::new();
    while let Some(run) = runs.next() {
        if run[0].1.is_some() {
            continue;
        }
        // A message may run over several lines, so the exception need not stand right above its frames.
        let thrown = runs.peek().and_then(|frames| {
            let named = run.iter().enumerate().rev().find_map(|(at, (line, _))| Some((at, exception(line)?)));
            named.zip(Some(*frames))
        });
        let prose = &run[..thrown.map_or(run.len(), |((at, _), _)| at)];
        split.prose.extend(prose.iter().filter(|(line, _)| !is_boilerplate(line)).flat_map(|(line, _)| [line, "\n"]));
        let Some(((_, (before, exception, message)), frames)) = thrown else { continue };
        split.prose.extend((!is_boilerplate(before) && !before.contains("Caused by")).then(|| format!("{before}\n")));
        let cause = |own: bool| {
            let names = frames.iter().filter_map(|(_, frame)| *frame).filter(|name| is_library(name) != own);
            let mut frames: Vec<_> = names.filter_map(plain_name).collect();
            frames.dedup();
            frames.truncate(FRAMES);
            ExceptionCause { exception: line::simple_name(exception).into(), message: message.into(), frames }
        };
        match cause(true) {
            own if own.frames.is_empty() => library_only.push(cause(false)),
            own => split.causes.push(own),
        }
    }
    // The framework wraps very different crashes alike, so its frames count only where the app has none, and then
    // only those of the root cause.
    if split.causes.is_empty() {
        split.causes.extend(library_only.pop());
    }
    split.causes.drain(..split.causes.len().saturating_sub(MAX_CAUSES));
    split
}

/// Whether `line` is what tools print around every trace. As words, it would make any two crashes look alike.
fn is_boilerplate(line: &str) -> bool {
    let marks = ["AndroidRuntime", "System.err", "FATAL EXCEPTION", ", PID: ", "-- beginning of ", "Suppressed: "];
    let heads = ["Crashlytics", "Application:", "Platform:", "Version:", "Issue:", "Session:", "Date:"];
    marks.iter().any(|mark| line.contains(mark))
        || line.strip_prefix("# ").is_some_and(|line| heads.iter().any(|head| line.starts_with(head)))
}

pub fn is_library(name: &str) -> bool {
    LIBRARIES.split(' ').any(|package| name.starts_with(package))
}

/// `Class.method` as the source has it, without what compilers add for lambdas, coroutines and accessors.
pub fn plain_name(qualified: &str) -> Option<String> {
    let (class, method) = qualified.rsplit_once('.')?;
    let class = class.rsplit('.').next()?;
    if class.contains("$$") && !class.contains("$$inlined") || method.starts_with("$r8$") {
        return None;
    }
    let is_named = |part: &&str| {
        part.starts_with(|c: char| c.is_alphabetic() || c == '<')
            && !matches!(part.split('-').next(), Some("lambda" | "access" | "default" | "inlined"))
    };
    let mut parts = class.split('$');
    let outer = parts.next()?;
    // The class of a Kotlin lambda is named after the function that holds it, and a number.
    let is_lambda = class.ends_with(|c: char| c.is_ascii_digit());
    let function = parts.find(is_named).filter(|_| is_lambda).or_else(|| method.split('$').find(is_named))?;
    Some(format!("{outer}.{}", function.split('-').next()?))
}

/// Whether both texts have the same root cause, and the same top frame below `package`, which is the app's.
pub fn is_same_crash(a: &str, b: &str, package: &str) -> bool {
    let of = |text: &str| {
        let crash = super::trace::read(text)?;
        let own = crash.frames().filter(|frame| frame.class.starts_with(package)).chain(crash.frames());
        let top = own.filter_map(|frame| plain_name(&format!("{}.{}", frame.class, frame.method))).next();
        Some((line::simple_name(&crash.root().name).to_owned(), top))
    };
    of(a).is_some_and(|ours| of(b) == Some(ours))
}
