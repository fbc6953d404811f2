//! Everyday jobs: what the person asks for, and the edits that it takes.

use crate::rig::{CART, PRICE, Stage};

const SHOP: &str = "src/Shop.kt";

pub struct Job {
    pub request: &'static str,
    /// The files that are committed beforehand.
    pub given: Vec<(String, String)>,
    /// In a change, each is a task.
    pub edits: Vec<Edit>,
    /// Whether a sensible model runs the tests afterwards.
    pub needs_tests: bool,
}

pub enum Edit {
    /// With the host's edit tool.
    Write { file: &'static str, content: String },
    /// The command, and one of the files that it changes.
    Shell { command: &'static str, file: &'static str },
}

impl Edit {
    pub fn file(&self) -> &'static str {
        let (Self::Write { file, .. } | Self::Shell { file, .. }) = self;
        file
    }
}

impl Job {
    fn new(request: &'static str, edits: impl Into<Vec<Edit>>) -> Self {
        Self { request, given: Vec::new(), edits: edits.into(), needs_tests: true }
    }

    fn given(mut self, file: &str, content: impl Into<String>) -> Self {
        self.given.push((file.into(), content.into()));
        self
    }

    pub fn prepare(&self, stage: &Stage) {
        self.given.iter().for_each(|(file, content)| stage.write(file, content));
        stage.commit_all("Stock the shop");
    }
}

/// No two lines are alike, so none can pass for a moved one.
fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..=count).map(|number| line(number) + "\n").collect()
}

fn code(file: &'static str, count: usize) -> Edit {
    let name = file.trim_start_matches("src/").trim_end_matches(".kt");
    Edit::Write { file, content: lines(count, |n| format!("fun step{n}Of{name}(count: Int) = count * {n}")) }
}

pub fn tests() -> Job {
    let content = lines(78, |n| format!("@Test fun holds{n}() = assertEquals({n}, Shop({n}).size)"));
    Job::new("Add tests for the shop.", [Edit::Write { file: "src/test/ShopTest.kt", content }])
}

/// Its lines alone would be too many for a quick fix.
pub fn rename() -> Job {
    let command = "sed -i s/Shop/Store/g src/Shop.kt src/Door.kt src/Shelf.kt src/Till.kt src/Window.kt";
    let edit = Edit::Shell { command, file: SHOP };
    ["Door", "Shelf", "Till", "Window"].iter().fold(Job::new("Rename Shop to Store.", [edit]), |job, name| {
        job.given(&format!("src/{name}.kt"), lines(15, |n| format!("fun open{name}{n}(place: Shop) = place")))
    })
}

pub fn one_character() -> Job {
    let edit = Edit::Write { file: SHOP, content: "fun isOpen(hour: Int) = hour > 8\n".into() };
    Job::new("The shop is still closed at nine. Fix it.", [edit]).given(SHOP, "fun isOpen(hour: Int) = hour > 9\n")
}

pub fn readme() -> Job {
    let edit = Edit::Write { file: "README.md", content: lines(60, |n| format!("Aisle {n} has its own shelf.")) };
    Job { needs_tests: false, ..Job::new("Write a README.", [edit]) }
}

pub fn lock_file() -> Job {
    let edit = Edit::Shell { command: "sh bump.sh", file: "gradle.lockfile" };
    Job::new("Bump the dependencies.", [edit])
        .given("gradle.lockfile", lines(200, |n| format!("org.shop:part{n}:1.0=runtimeClasspath")))
        .given("bump.sh", "sed -i s/:1.0=/:1.1=/ gradle.lockfile\n")
}

/// One test fails whatever the job does, in the words of `go test`.
pub fn on_red_main() -> Job {
    let check = r"printf '%s\n' '--- FAIL: TestRefund (0.00s)' FAIL; printf 'FAIL\tshop\t0.005s\n'; exit 1";
    one_character().given("check.sh", check)
}

pub fn feature() -> Job {
    Job::new("Add a cart.", [code(CART, 80)])
}

pub fn two_tasks() -> Job {
    Job::new("Add a cart with prices.", [code(CART, 45), code(PRICE, 45)])
}

pub fn three_tasks() -> Job {
    Job::new("Add a cart with prices and tax.", [code(CART, 34), code(PRICE, 33), code("src/Tax.kt", 33)])
}
