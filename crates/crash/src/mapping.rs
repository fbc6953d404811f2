//! Retracing with R8's mapping. Only the classes that a crash names are kept of it, so its size costs no memory.

use std::collections::{HashMap, HashSet};
use std::io::{BufRead, BufReader, Read};
use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::text;
use itertools::Itertools;
use proguard::{ProguardMapper, StackFrame, StackTrace, Throwable};

use super::{Crash, Frame, Kind, Stack};

const MAX_BYTES: u64 = 2 << 30;
const MAX_LINE_BYTES: u64 = 1 << 20;
/// What R8 writes as every class's source file, before the mapping's id.
const ID_PREFIX: &str = "r8-map-id-";

/// What a mapping says about one crash.
#[derive(Default)]
pub struct Mapping {
    /// The crash's classes whole, and of any other its name and source file, as its methods may have been inlined.
    text: String,
    id: Option<String>,
    /// Whether the crash has a name that only the source has.
    pub is_retraced_already: bool,
    /// By the names in the crash.
    classes: HashMap<String, Class>,
}

#[derive(Default)]
struct Class {
    is_renamed: bool,
    originals: HashSet<String>,
    /// The lines that each method has in the shrunk code.
    methods: HashMap<String, Vec<RangeInclusive<u32>>>,
}

impl Mapping {
    pub fn read(path: &Path, crash: &Crash) -> Result<Self> {
        let file = fs_err::File::open(path)?;
        let problem = |what: &str| {
            Problem::new(format!("{} {what}", path.display())).hint("name the mapping.txt that R8 wrote for this build")
        };
        if file.metadata()?.len() > MAX_BYTES {
            return Err(problem(&format!("is larger than {} GiB", MAX_BYTES >> 30)).into());
        }
        let thrown = crash.stacks.iter().flat_map(|stack| [&*stack.name, leading_class(&stack.message)]);
        let wanted: HashSet<_> = crash.frames().map(|frame| &*frame.class).chain(thrown).collect();
        let (mut reader, mut bytes) = (BufReader::with_capacity(1 << 16, file), Vec::new());
        let (mut mapping, mut class, mut is_below_class) = (Self::default(), None, false);
        let mut has_classes = false;
        loop {
            bytes.clear();
            match reader.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes)? {
                0 if has_classes => {
                    let is_original = |frame: &Frame| {
                        let class = mapping.classes.get(&frame.class);
                        class.is_some_and(|it| {
                            it.originals.contains(&frame.method) && !it.methods.contains_key(&frame.method)
                        })
                    };
                    mapping.is_retraced_already |= crash.frames().any(is_original);
                    return Ok(mapping);
                }
                0 => return Err(problem("is no mapping: no line has the form `original -> short:`").into()),
                _ if class.is_none() && matches!(bytes[0], b' ' | b'\t') => {
                    is_below_class = false;
                    continue;
                }
                _ => {}
            }
            let line = String::from_utf8_lossy(&bytes);
            let line = line.trim_end().trim_start_matches('\u{feff}');
            let is_comment = line.trim_start().starts_with('#');
            match line.rsplit_once(" -> ").filter(|_| !is_comment) {
                Some((original, short)) if let Some(short) = short.strip_suffix(':') => {
                    (class, is_below_class, has_classes) = (wanted.get(short).copied(), true, true);
                    mapping.is_retraced_already |= original != short && is_named(original) && wanted.contains(original);
                    let known = Class { is_renamed: original != short, ..Class::default() };
                    mapping.classes.extend(class.map(|name| (name.into(), known)));
                }
                Some((member, short)) => {
                    if let Some(class) = class.and_then(|name| mapping.classes.get_mut(name)) {
                        class.methods.entry(short.into()).or_default().extend(lines_of(member));
                        class
                            .originals
                            .extend(member.split('(').next().and_then(|it| it.rsplit(' ').next()).map(Into::into));
                    }
                }
                None if let Some(id) = line.strip_prefix("# pg_map_id:") => mapping.id = Some(id.trim().into()),
                None if is_comment && (is_below_class || class.is_some()) => {}
                None => continue,
            }
            mapping.text.extend([line, "\n"]);
        }
    }

    /// Whether the crash has frames of shrunk code that this mapping knows. A report that is retraced already has none.
    pub fn concerns(&self, crash: &Crash) -> bool {
        let is_shrunk = |frame: &Frame| {
            let has_lost_its_file = frame.line.is_some() && frame.source_file().is_none();
            self.classes.get(&frame.class).is_some_and(|class| class.is_renamed || has_lost_its_file)
        };
        crash.frames().any(|frame| is_shrunk(frame) || build_id(frame).is_some())
    }

    /// Why the mapping seems to be of another build than the crash.
    pub fn doubt(&self, crash: &Crash) -> Option<String> {
        if let Some((theirs, ours)) = crash.frames().find_map(build_id).zip(self.id.as_deref()) {
            let is_same = theirs.starts_with(ours) || ours.starts_with(theirs);
            return (!is_same).then(|| format!("the crash names the mapping {theirs:.12}, and this is {ours:.12}"));
        }
        let misfits = |frame: &&Frame| match self.classes.get(&frame.class).map(|it| it.methods.get(&frame.method)) {
            Some(Some(ranges)) if !ranges.is_empty() => {
                frame.line.is_some_and(|line| !ranges.iter().any(|range| range.contains(&line)))
            }
            Some(Some(_)) => false,
            Some(None) => frame.method.len() <= 2,
            None => frame.looks_shrunk() && frame.source_file().is_none(),
        };
        let misfits: Vec<_> = crash.frames().filter(misfits).map(ToString::to_string).unique().collect();
        let first = text::code(misfits.first()?);
        Some(format!("it has no place for {}, such as {first}", text::count(misfits.len(), "frame")))
    }

    fn first_lines(&self, frame: &Frame) -> impl Iterator<Item = u32> {
        let ranges = self.classes.get(&frame.class).and_then(|class| class.methods.get(&frame.method));
        ranges.into_iter().flatten().map(|range| *range.start())
    }

    pub fn retrace(&self, crash: &mut Crash) {
        let mapper = ProguardMapper::from(&*self.text);
        let original = |class: &str| mapper.remap_class(class).unwrap_or(class).to_owned();
        for stack in &mut crash.stacks {
            stack.frames = retraced(self, &mapper, stack);
            if crash.kind == Kind::Exception {
                stack.name = original(&stack.name);
                let class = leading_class(&stack.message);
                stack.message = original(class) + &stack.message[class.len()..];
            }
        }
    }
}

/// An exception that only wraps another has that one's class as its message.
fn leading_class(message: &str) -> &str {
    message.split(':').next().filter(|class| class.contains('.')).unwrap_or_default()
}

/// A library may come with short names, which R8 then gives to other classes.
fn is_named(class: &str) -> bool {
    !Frame { class: class.into(), ..Frame::default() }.looks_shrunk()
}

fn build_id(frame: &Frame) -> Option<&str> {
    frame.file.as_deref()?.strip_prefix(ID_PREFIX)
}

/// The `1:2` of `1:2:int parse(java.lang.String):19:20`.
fn lines_of(member: &str) -> Option<RangeInclusive<u32>> {
    let (first, last) = member.trim_start().split(':').next_tuple()?;
    Some(first.parse().ok()?..=last.parse().ok()?)
}

fn retraced(mapping: &Mapping, mapper: &ProguardMapper, stack: &Stack) -> Vec<Frame> {
    fn theirs(frame: &Frame) -> StackFrame<'_> {
        let line = frame.line.unwrap_or(0) as usize;
        match &frame.file {
            Some(file) => StackFrame::with_file(&frame.class, &frame.method, line, file),
            None => StackFrame::new(&frame.class, &frame.method, line),
        }
    }
    let ours = |frame: &StackFrame| {
        let line = frame.line().and_then(|line| line.try_into().ok());
        Frame::named(&frame.full_method(), frame.file(), line).filter(|_| !frame.method_synthesized())
    };
    let mut frames = Vec::new();
    // An outline's line is looked up in the frame below it, so frames that have lines go together.
    for (at, run) in stack.frames.chunk_by(|a, b| a.line.is_some() && b.line.is_some()).enumerate() {
        let thrown = (at == 0).then(|| Throwable::new(&stack.name));
        let trace = StackTrace::new(thrown, run.iter().map(theirs).collect());
        let found: Vec<_> = mapper.remap_stacktrace_typed(&trace).frames().iter().filter_map(ours).collect();
        match (&run[0], found.first()) {
            // With no line, the frame is any of the methods that were given its name.
            (frame @ Frame { line: None, .. }, Some(first)) => {
                let lines =
                    mapping.first_lines(frame).map(|line| StackFrame::new(&frame.class, &frame.method, line as usize));
                let outermost = lines.filter_map(|frame| mapper.remap_frame(&frame).filter_map(|it| ours(&it)).last());
                let name = |frame: &Frame| format!("{}.{}", frame.class, frame.method);
                let names = found.iter().cloned().chain(outermost).map(|it| name(&it)).unique().skip(1);
                frames.push(Frame { or: names.collect(), line: None, ..first.clone() });
            }
            _ => frames.extend(found),
        }
    }
    frames
}
