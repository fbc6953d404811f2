//! Running a program that cannot be relied on: it may hang, flood, ignore its input or leave children behind.

use std::collections::VecDeque;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};

use super::{fs, process};

/// How much of the output's start is logged. Past that, only its last `TAIL_BYTES` are.
const LOG_BYTES: usize = 4 << 20;
const TAIL_BYTES: usize = 64 << 10;
/// A longer line is logged, and not passed on.
const LINE_BYTES: usize = 4 << 20;
const TICK: Duration = Duration::from_millis(50);
/// How long a program has to tidy up, and its pipes to close.
const GRACE: Duration = Duration::from_secs(3);

/// Learns a leader's id and waits for the end of its input, which our death brings about too. It then ends the
/// leader's group and those of its descendants, since agents give each command a group. On Linux it also ends
/// whatever has inherited the variable `$1`, which finds the children that have left both group and parent.
const GUARD: &str = r#"
read -r leader || exit
read -r _
family() {
  echo "$1"
  for child in $(cat /proc/"$1"/task/*/children || pgrep -P "$1"); do family "$child"; done
}
targets=-$leader
if kill -s 0 "$leader"; then
  for id in $(family "$leader"); do targets="$targets -$id"; done
fi
for file in $(grep -lF "$1=" /proc/[0-9]*/environ); do
  file=${file#/proc/}
  targets="$targets ${file%/*} -${file%/*}"
done
signal() {
  reached=false
  for target in $targets; do kill -s "$1" -- "$target" && reached=true; done
  $reached
}
signal TERM || exit
tenths=0
while [ $((tenths += 1)) -le 30 ] && signal 0; do sleep 0.1; done
signal KILL
"#;

pub struct Terms<'a> {
    pub input: &'a str,
    pub log: &'a Path,
    pub timeout: Duration,
    /// How long it may print nothing.
    pub idle: Duration,
    /// A locked file. If this process dies, it stays locked until the program has been ended.
    pub lock: Option<&'a File>,
    pub cancelled: &'a dyn Fn() -> bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(ExitStatus),
    TimedOut,
    Idle,
    Cancelled,
    NotStarted(String),
}

/// How a program ended, and the last of what it printed.
#[derive(Debug)]
pub struct Finished {
    pub ending: Ending,
    pub stdout: String,
    pub stderr: String,
}

/// Runs `command` and hands each line of its stdout to `on_line`. On return, what it started has been ended.
pub fn run(mut command: Command, terms: &Terms, on_line: &mut dyn FnMut(&[u8])) -> io::Result<Finished> {
    let mut output = Output::new(terms.log, on_line)?;
    let guard = Guard::start(terms.lock, &mut command)?;
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut group = match Group::start(command, guard) {
        Ok(group) => group,
        Err(error) => return output.close(Ending::NotStarted(error.to_string())),
    };
    let chunks = group.connect(terms.input)?;
    let (start, mut heard, mut exit) = (Instant::now(), Instant::now(), None);
    let ending = loop {
        match chunks.recv_timeout(TICK) {
            Ok(chunk) => {
                heard = Instant::now();
                output.take(&chunk)?;
            }
            Err(RecvTimeoutError::Disconnected) => exit = group.await_leader(TICK)?,
            Err(RecvTimeoutError::Timeout) => {}
        }
        match exit.or(group.await_leader(Duration::ZERO)?) {
            Some(status) => break Ending::Exited(status),
            None if start.elapsed() >= terms.timeout => break Ending::TimedOut,
            None if heard.elapsed() >= terms.idle => break Ending::Idle,
            None if (terms.cancelled)() => break Ending::Cancelled,
            None => {}
        }
    };
    drop(group);
    // A daemon that the guard could not find may hold the pipes for ever.
    let deadline = Instant::now() + GRACE;
    while let Some(chunk) =
        deadline.checked_duration_since(Instant::now()).and_then(|left| chunks.recv_timeout(left).ok())
    {
        output.take(&chunk)?;
    }
    output.close(ending)
}

/// A shell in a session of its own, which no Ctrl-C or hang-up reaches.
struct Guard(Box<dyn ChildWrapper>);

impl Guard {
    fn start(lock: Option<&File>, guarded: &mut Command) -> io::Result<Option<Self>> {
        if cfg!(windows) {
            return Ok(None);
        }
        // It prints nothing, so its stdout is free to carry the lock.
        let lock = lock.map(File::try_clone).transpose()?.map_or_else(Stdio::null, Stdio::from);
        // The name is unique, not the value, so that a call within a call carries both marks.
        let mark = format!("GATEWALK_CALL_{:016X}", RandomState::new().hash_one(std::process::id()));
        guarded.env(&mark, "1");
        let mut command = Command::new("/bin/sh");
        command.args(["-c", GUARD, "guard", &mark]).stdin(Stdio::piped()).stdout(lock).stderr(Stdio::null());
        Ok(Some(Self(process::detach(command)?)))
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        let _ = self.0.inner_mut().kill();
    }
}

/// A program and what it has started, all of which end when this is dropped.
struct Group {
    leader: Box<dyn ChildWrapper>,
    guard: Option<Guard>,
}

impl Group {
    fn start(command: Command, guard: Option<Guard>) -> io::Result<Self> {
        let mut command = CommandWrap::from(command);
        // With no terminal, a password prompt fails where it would wait.
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessSession);
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        Ok(Self { leader: command.spawn()?, guard })
    }

    /// The guard is told first, so that no program gets its input unguarded.
    fn connect(&mut self, input: &str) -> io::Result<mpsc::Receiver<Chunk>> {
        if let Some(orders) = self.guard.as_mut().and_then(|guard| guard.0.stdin().as_mut()) {
            orders.write_all(format!("{}\n", self.leader.id()).as_bytes())?;
        }
        let (stdin, input) = (self.leader.stdin().take(), input.to_owned());
        // A program is free to read none of it.
        std::thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
        let (sender, chunks) = mpsc::sync_channel(8);
        forward(self.leader.stdout().take(), Chunk::Stdout, sender.clone());
        forward(self.leader.stderr().take(), Chunk::Stderr, sender);
        Ok(chunks)
    }

    fn await_leader(&mut self, limit: Duration) -> io::Result<Option<ExitStatus>> {
        let mut status = None;
        process::poll(Some(limit), || {
            status = self.leader.inner_mut().try_wait()?;
            Ok(status.is_some())
        })?;
        Ok(status)
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        if let Some(mut guard) = self.guard.take() {
            drop(guard.0.stdin().take());
            // Until it is awaited, the guard would take the dead leader for alive.
            let _ = self.await_leader(GRACE);
            let _ = guard.0.inner_mut().wait();
        }
        // This fails where the whole group has already gone.
        let _ = self.leader.start_kill();
        let _ = self.await_leader(GRACE);
    }
}

enum Chunk {
    Stdout(Vec<u8>),
    Stderr(Vec<u8>),
}

fn forward(pipe: Option<impl Read + Send + 'static>, chunk: fn(Vec<u8>) -> Chunk, to: SyncSender<Chunk>) {
    let Some(mut pipe) = pipe else { return };
    std::thread::spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(length @ 1..) = pipe.read(&mut buffer) {
            if to.send(chunk(buffer[..length].to_vec())).is_err() {
                break;
            }
        }
    });
}

/// Where the output goes, in bounded memory and disk space.
struct Output<'a> {
    log: fs_err::File,
    total: usize,
    unlogged: Tail,
    stdout: Tail,
    stderr: Tail,
    /// `None` within a line that is too long.
    line: Option<Vec<u8>>,
    on_line: &'a mut dyn FnMut(&[u8]),
}

impl<'a> Output<'a> {
    fn new(log: &Path, on_line: &'a mut dyn FnMut(&[u8])) -> io::Result<Self> {
        log.parent().map(fs_err::create_dir_all).transpose()?;
        let [unlogged, stdout, stderr] = <[Tail; 3]>::default();
        Ok(Self {
            log: fs_err::File::create(log)?,
            total: 0,
            unlogged,
            stdout,
            stderr,
            line: Some(Vec::new()),
            on_line,
        })
    }

    fn take(&mut self, chunk: &Chunk) -> io::Result<()> {
        let (Chunk::Stdout(bytes) | Chunk::Stderr(bytes)) = chunk;
        let (logged, unlogged) = bytes.split_at(bytes.len().min(LOG_BYTES.saturating_sub(self.total)));
        self.log.write_all(logged)?;
        self.unlogged.push(unlogged);
        self.total += bytes.len();
        if let Chunk::Stderr(_) = chunk {
            self.stderr.push(bytes);
            return Ok(());
        }
        self.stdout.push(bytes);
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.line.take_if(|line| line.len() + piece.len() > LINE_BYTES);
            self.line.iter_mut().for_each(|line| line.extend_from_slice(piece));
            if piece.ends_with(b"\n") {
                self.end_line();
            }
        }
        Ok(())
    }

    fn end_line(&mut self) {
        let line = self.line.get_or_insert_default();
        if !line.is_empty() {
            (self.on_line)(line);
            line.clear();
        }
    }

    fn close(mut self, ending: Ending) -> io::Result<Finished> {
        self.end_line();
        if let left_out @ 1.. = self.total.saturating_sub(LOG_BYTES + TAIL_BYTES) {
            writeln!(self.log, "\n[{left_out} bytes left out]")?;
        }
        self.log.write_all(self.unlogged.0.make_contiguous())?;
        Ok(Finished { ending, stdout: self.stdout.text(), stderr: self.stderr.text() })
    }
}

#[derive(Default)]
struct Tail(VecDeque<u8>);

impl Tail {
    fn push(&mut self, bytes: &[u8]) {
        self.0.extend(bytes);
        self.0.drain(..self.0.len().saturating_sub(TAIL_BYTES));
    }

    fn text(mut self) -> String {
        fs::decode(self.0.make_contiguous())
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn lines_are_whole_and_one_too_long_is_skipped() {
        let (dir, mut lines) = (tempfile::tempdir().unwrap(), Vec::new());
        let mut on_line = |line: &[u8]| lines.push(fs::decode(line));
        let mut output = Output::new(&dir.path().join("log"), &mut on_line).unwrap();
        for bytes in [&b"on"[..], b"e\nlong", &vec![b'x'; LINE_BYTES], b"er\ntwo"] {
            output.take(&Chunk::Stdout(bytes.into())).unwrap();
            output.take(&Chunk::Stderr(b"aside\n".into())).unwrap();
        }
        output.close(Ending::Idle).unwrap();
        assert_eq!(lines, ["one\n", "two"]);
    }

    #[test]
    fn after_our_death_the_guard_holds_the_lock_until_the_group_has_gone() {
        let dir = tempfile::tempdir().unwrap();
        let lock = fs::lock(&dir.path().join("lock")).unwrap();
        let script =
            "trap ': > tidying; until [ -e go ]; do sleep 0.01; done; exit 9' TERM; echo; while :; do sleep 0.01; done";
        let mut command = process::shell(script, dir.path());
        command.stdout(Stdio::piped()).stderr(Stdio::null());
        let guard = Guard::start(Some(&lock), &mut command).unwrap();
        let mut group = Group::start(command, guard).unwrap();
        group.connect("").unwrap().recv().unwrap();

        // This is all that the guard sees of our death.
        drop((lock, group.guard.as_mut().unwrap().0.stdin().take()));
        let patience = Duration::from_secs(60);
        assert!(process::poll(Some(patience), || Ok(dir.path().join("tidying").exists())).unwrap());
        let successor = fs::lock_file(&dir.path().join("lock")).unwrap();
        assert!(successor.try_lock().is_err());
        fs_err::write(dir.path().join("go"), "").unwrap();
        assert_eq!(group.await_leader(patience).unwrap().unwrap().code(), Some(9));
        successor.lock().unwrap();
    }
}
