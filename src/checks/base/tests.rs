use std::path::PathBuf;
use std::time::Duration;

use gatewalk_sys::fs;
use gatewalk_sys::git::Git;
use gatewalk_sys::project::{CONFIG, Project, STATE};
use tempfile::TempDir;

use super::compare::red_runs;
use crate::checks::failures::Failures;
use crate::checks::{JobResult, Request, run};
use crate::work::baseline::Baseline;
use crate::work::check_run::{Before, CheckRun};
use crate::work::job::{Job, JobKind};
use crate::work::trees::{Tree, Trees};

/// Fails the tests that the file in its argument lists, and notes where it ran.
const RUNNER: &str = r#"pwd >> "$(cat .runs)"
test -s "$1" || exit 0
for name in $(cat "$1"); do echo "--- FAIL: $name (0.00s)"; done
printf 'FAIL\nFAIL\tshop\t0.1s\n'; exit 1"#;
const CHECK: &str = "sh runner failing";

/// A project in a subfolder of its repository, with nothing of its own committed.
struct Shop {
    temp: TempDir,
    project: Project,
}

impl Shop {
    fn new() -> Self {
        let temp = tempfile::tempdir().unwrap();
        let top = temp.path().join("repo");
        fs::write_atomic(&top.join("shop").join(CONFIG), "").unwrap();
        fs::write_atomic(&top.join("beside"), "TestBeside").unwrap();
        let settings = ["user.name=a", "user.email=a@b", "commit.gpgSign=false", "core.hooksPath=/dev/null"];
        for args in [&["init", "-q"][..], &["add", "beside"], &["commit", "-qm", "a"]] {
            Git::at(&top).args(settings.iter().flat_map(|it| ["-c", it])).args(args).bytes().unwrap();
        }
        let shop = Self { project: Project::around(&top.join("shop")).unwrap(), temp };
        shop.write(".gitignore", ".gatewalk\n.runs\nnode_modules\n.venv\ndata\n");
        shop.write(".runs", &shop.outside("runs").to_string_lossy());
        shop.write("runner", RUNNER);
        shop.write("failing", "TestOld");
        shop
    }

    fn outside(&self, name: &str) -> PathBuf {
        self.temp.path().join(name)
    }

    fn write(&self, path: &str, text: &str) {
        fs::write_atomic(&self.project.path(path), text).unwrap();
    }

    fn tree(&self) -> Tree {
        Trees::open(&self.project).unwrap().snapshot().unwrap().tree
    }

    fn request(&self, base: &Tree, commands: &[&str]) -> Request {
        let commands: Vec<String> = commands.iter().map(|it| it.to_string()).collect();
        Request {
            without_work: None,
            tree: self.tree(),
            compared: commands.clone(),
            commands,
            green: Vec::new(),
            timeout: Duration::from_secs(60),
            needs_tests: true,
            logs: format!("{STATE}/checks"),
            actions: 0,
            base: Some(Baseline::at(base)),
            red_by_design: Vec::new(),
            prepare: None,
        }
    }

    fn run(&self, request: Request) -> (Tree, Vec<CheckRun>) {
        match run(
            &self.project,
            &Trees::open(&self.project).unwrap(),
            &Job::of(&self.project, JobKind::Checks),
            request,
        )
        .unwrap()
        {
            JobResult::Ran { tree, runs, .. } => (tree, runs),
            _ => panic!("the checks have no result"),
        }
    }

    fn before(&self, base: &Tree, command: &str) -> Before {
        self.run(self.request(base, &[command])).1.remove(0).before.unwrap()
    }

    /// The folders other than the project in which the runner has run.
    fn checkouts(&self) -> Vec<PathBuf> {
        let runs = std::fs::read_to_string(self.outside("runs")).unwrap();
        runs.lines().map(PathBuf::from).filter(|folder| *folder != self.project.root).collect()
    }
}

fn same(test: &str) -> Before {
    Before::SameFailures { tests: vec![format!("{test} (shop)")], stopped_early: false }
}

fn new_beside_old() -> Before {
    Before::NewFailures { new: vec!["TestNew (shop)".into()], old: vec!["TestOld (shop)".into()] }
}

#[track_caller]
fn assert_unknown(before: Before, reason: &str) {
    assert!(matches!(&before, Before::Unknown { why } if why.contains(reason)), "{before:?}");
}

#[test]
fn an_old_failure_lets_the_checks_go_on_and_the_base_runs_once() {
    let shop = Shop::new();
    let base = shop.tree();
    assert_eq!(shop.before(&base, CHECK), same("TestOld"));
    shop.write("work", "done");
    let (_, runs) = shop.run(shop.request(&base, &[CHECK, "echo formatted > work"]));
    assert_eq!(runs[0].result(), "exit 1, no new failures (1 test failed before too)");
    assert!(runs[0].passes() && !runs[0].is_green() && runs[1].is_green());

    shop.write("failing", "TestOld TestNew");
    let (_, runs) = shop.run(shop.request(&base, &[CHECK, "true"]));
    assert_eq!(runs.into_iter().map(|run| run.before).collect::<Vec<_>>(), [Some(new_beside_old())]);
    let [checkout] = &shop.checkouts()[..] else { panic!("{:?}", shop.checkouts()) };
    assert!(!checkout.exists());
    assert_eq!(shop.before(&base, "sh runner ../$(git ls-tree --full-tree --name-only HEAD)"), same("TestBeside"));
}

#[test]
fn a_base_that_passes_excuses_nothing() {
    let shop = Shop::new();
    shop.write("failing", "");
    let base = shop.tree();
    shop.write("failing", "TestNew");
    let nameless = Request { red_by_design: vec!["false".into()], ..shop.request(&base, &["false"]) };
    assert_eq!(shop.run(nameless).1[0].before, None);
    assert_eq!(shop.run(Request { compared: Vec::new(), ..shop.request(&base, &[CHECK]) }).1[0].before, None);
    assert!(shop.checkouts().is_empty());
    assert_eq!(shop.before(&base, CHECK), Before::Passed);
}

#[test]
fn the_base_neither_reads_nor_writes_the_persons_files() {
    let shop = Shop::new();
    let failing = shop.project.path("failing");
    shop.write(".venv/bin/launch", &format!("sh runner {}", failing.display()));
    shop.write("node_modules/visits", "");
    std::os::unix::fs::symlink("../failing", shop.project.path("node_modules/near")).unwrap();
    std::os::unix::fs::symlink(&failing, shop.project.path("node_modules/far")).unwrap();
    std::os::unix::fs::symlink(&shop.project.root, shop.outside("alias")).unwrap();
    let base = shop.tree();
    shop.write("failing", "TestOld TestNew");
    let absolute = format!("sh runner {}", failing.display());
    let near = "echo x >> node_modules/visits && sh runner node_modules/near";
    for command in [near, "sh runner node_modules/far", "sh .venv/bin/launch", &absolute] {
        assert_eq!(shop.before(&base, command), new_beside_old(), "{command}");
    }
    assert_eq!(std::fs::read_to_string(shop.project.path("node_modules/visits")).unwrap(), "x\n");
    let aliased = format!("sh runner {}/failing", shop.outside("alias").display());
    assert_unknown(shop.before(&base, &aliased), "the project's own folder");
}

#[test]
fn python_does_not_import_the_new_code() {
    let shop = Shop::new();
    let source = shop.project.path("src");
    fs::write_atomic(&shop.outside("site/place"), source.to_string_lossy().as_bytes()).unwrap();
    std::os::unix::fs::symlink(&source, shop.outside("site/installed")).unwrap();
    std::fs::write(shop.outside("site/tool.py"), "import sys\nsys.path.append(open(sys.argv[1]).read())\nimport cart")
        .unwrap();
    shop.write("src/cart.py", "");
    let base = shop.tree();
    shop.write("src/cart.py", "raise SystemExit(1)");
    let site = shop.outside("site").display().to_string();
    let linked = format!("S={site}; PYTHONPATH=$S/installed python3 -B -c 'import cart'");
    assert_eq!(shop.before(&base, &linked), Before::Passed);
    assert_unknown(shop.before(&base, &format!("python3 -B {site}/tool.py {site}/place")), "present files");
}

#[test]
fn a_checkout_that_differs_from_the_project_proves_nothing() {
    let shop = Shop::new();
    shop.write("data/failing", "");
    shop.write("failing", "");
    let base = shop.tree();
    shop.write("failing", "TestA");
    let needs_data = "test -d data || echo TestA TestB > failing; sh runner failing # go test";
    assert_unknown(shop.before(&base, needs_data), "another result");
    let prepared = Request { prepare: Some("mkdir data".into()), ..shop.request(&base, &[needs_data]) };
    assert_eq!(shop.run(prepared).1[0].before, Some(Before::Passed));

    shop.write("failing", "TestA TestFixed");
    let base = shop.tree();
    shop.write("failing", "TestA");
    assert_eq!(shop.before(&base, CHECK), same("TestA"));
    shop.write("package.json", "{}");
    assert_unknown(shop.before(&base, CHECK), "`package.json` has changed");
}

#[test]
fn what_happens_during_the_base_run_leaves_the_finished_run_standing() {
    let shop = Shop::new();
    let base = shop.tree();
    shop.write("work", "done");
    std::os::unix::fs::symlink(&shop.project.root, shop.outside("alias")).unwrap();
    let on_base = |script: &str| {
        std::fs::write(shop.outside("meanwhile"), format!("cd {} && {script}", shop.outside("alias").display()))
            .unwrap();
        Request {
            prepare: Some(format!("sh {}", shop.outside("meanwhile").display())),
            ..shop.request(&base, &[CHECK, "true"])
        }
    };
    let (tree, runs) = shop.run(on_base(&format!("touch {STATE}/jobs/checks/cancel && sleep 50")));
    assert_eq!(tree, shop.tree());
    assert_unknown(runs[0].before.clone().unwrap(), "cancelled");
    Job::of(&shop.project, JobKind::Checks).clear().unwrap();

    let (checked, runs) = shop.run(on_base("echo more >> work"));
    assert!(checked == tree && shop.tree() != tree);
    assert_eq!(runs.into_iter().map(|run| run.before).collect::<Vec<_>>(), [Some(same("TestOld"))]);
}

#[test]
fn the_checkout_of_a_killed_job_goes_with_the_next() {
    let shop = Shop::new();
    for (name, stays) in [("gatewalk-base123abc", false), ("theirs", true)] {
        std::fs::create_dir(shop.outside(name)).unwrap();
        shop.write(&format!("{STATE}/jobs/base-checkout.txt"), &shop.outside(name).to_string_lossy());
        shop.run(shop.request(&shop.tree(), &["true"]));
        assert_eq!(shop.outside(name).exists(), stays);
    }
}

#[test]
fn doubt_is_never_read_as_no_new_failure() {
    let old =
        Failures { tests: [("a".into(), 1)].into(), executed: [("pytest".into(), 9)].into(), ..Failures::default() };
    let cut = Failures { gap: Some("it crashed".into()), ..old.clone() };
    let fewer = Failures { executed: [("pytest".into(), 8)].into(), ..old.clone() };
    for (code, now, then, why) in [
        (1, &cut, &old, "it crashed"),
        (1, &old, &cut, "on the base, it crashed"),
        (1, &fewer, &old, "it ran 8 tests, where the base ran 9"),
        (2, &old, &old, "it exited with 2, and on the base with 1"),
    ] {
        assert_eq!(red_runs((code, now), (1, then)), Before::RedToo { why: why.into() });
    }
    let namesake = Failures { tests: [("a".into(), 2)].into(), ..old.clone() };
    assert_eq!(red_runs((1, &namesake), (1, &old)), Before::NewFailures { new: vec!["a".into()], old: Vec::new() });
}
