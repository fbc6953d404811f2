//! What everyday jobs cost, beside the same job in the same host with no Gatewalk. Each test prints a row of the table.

mod jobs;
mod model;

use std::io::Write;

use self::jobs::Job;
use crate::common::Ran;
use crate::rig::{CART, Cost, Host, PRICE, Stage};

in_both_hosts!(
    added_tests,
    a_rename_in_five_files,
    a_one_character_bug,
    a_readme,
    a_lock_file_bump,
    a_fix_on_a_red_main,
    a_hotfix_in_mid_change,
    a_commit_asked_for_in_plain_words,
    a_short_change_of_80_lines,
    a_short_change_of_two_tasks,
    a_feature_of_three_tasks,
);

struct Budget {
    /// Over the job with no Gatewalk.
    added_requests: Option<usize>,
    reviews: usize,
    prompts: usize,
}

const QUICK_JOB: Budget = Budget { added_requests: Some(2), reviews: 0, prompts: 1 };
const SHORT_CHANGE: Budget = Budget { added_requests: Some(7), reviews: 1, prompts: 2 };
const THREE_TASKS: Budget = Budget { added_requests: None, reviews: 2, prompts: 2 };

impl Budget {
    #[track_caller]
    fn holds(&self, with: Cost, without: Cost) {
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        let Cost { requests, reviews, prompts } = with;
        let row = format!(
            "\n| {test} | {requests} and {} requests | {reviews} reviews | {prompts} prompts |\n",
            without.requests
        );
        std::io::stdout().write_all(row.as_bytes()).unwrap();
        assert!(
            self.added_requests.is_none_or(|added| requests <= without.requests + added),
            "too many requests: {row}"
        );
        assert_eq!((reviews, prompts), (self.reviews, self.prompts), "{row}");
    }

    /// Plays the job on `stage` and with no Gatewalk, and both have to leave the same files.
    #[track_caller]
    fn covers<T>(&self, host: Host, stage: &Stage, job: &Job, lane: fn(&Stage, &Job) -> T) -> T {
        let plain = Stage::without_gatewalk(host);
        job.prepare(&plain);
        let without = plain.cost_of(|| model::on_its_own(&plain, job));
        let mut result = None;
        let with = stage.cost_of(|| result = Some(lane(stage, job)));
        for file in job.edits.iter().map(jobs::Edit::file) {
            assert!(!stage.git(&["status", "--porcelain", file]).is_empty(), "{file} has not changed");
            assert_eq!(stage.read(file), plain.read(file));
        }
        self.holds(with, without);
        result.unwrap()
    }
}

fn prepared(host: Host, job: &Job) -> Stage {
    let stage = Stage::new(host);
    job.prepare(&stage);
    stage
}

#[track_caller]
fn quick(host: Host, job: &Job) -> Ran {
    QUICK_JOB.covers(host, &prepared(host, job), job, model::in_the_quick_lane)
}

fn added_tests(host: Host) {
    quick(host, &jobs::tests()).says("Passed");
}

fn a_rename_in_five_files(host: Host) {
    quick(host, &jobs::rename()).says("Passed");
}

fn a_one_character_bug(host: Host) {
    quick(host, &jobs::one_character()).says("Passed");
}

fn a_readme(host: Host) {
    quick(host, &jobs::readme()).says("nothing that changed needs a build");
}

fn a_lock_file_bump(host: Host) {
    quick(host, &jobs::lock_file()).says("Passed");
}

fn a_fix_on_a_red_main(host: Host) {
    quick(host, &jobs::on_red_main()).says("with no new failures. Old ones remain").says("TestRefund");
}

fn a_hotfix_in_mid_change(host: Host) {
    let job = jobs::one_character();
    let stage = prepared(host, &job);
    stage.approve(&[("Add the cart", CART), ("Add the price", PRICE)]);
    let mut agent = stage.prompt("Do the first task.");
    agent.write(CART, "class Cart\n").exits(0);
    agent.shell("gatewalk next").exits(0).says("Task 1 is done");
    agent.stop();

    QUICK_JOB.covers(host, &stage, &job, model::in_the_quick_lane).says("is still parked");

    let mut agent = stage.reply("Back to the cart.");
    let heard = agent.heard().says("is parked").stdout;
    let command = heard.split('`').find(|code| code.starts_with("gatewalk switch ")).expect(&heard);
    agent.shell(command).exits(0).says("Do task 2");
    agent.stop();
}

fn a_commit_asked_for_in_plain_words(host: Host) {
    let [with, without] = [Stage::new(host), Stage::without_gatewalk(host)].map(|stage| {
        stage.let_host_commit();
        stage.write(CART, "class Cart\n");
        let cost = stage.cost_of(|| {
            let mut agent = stage.prompt("looks good, commit that");
            agent.shell("git status --short").exits(0).says(CART);
            agent.shell("git add -A && git commit -m 'Add the cart'").exits(0);
            agent.stop();
        });
        assert_eq!(stage.git(&["log", "--format=%s"]), "Add the cart\nOpen the shop\n");
        cost
    });
    QUICK_JOB.holds(with, without);
}

fn a_short_change_of_80_lines(host: Host) {
    let job = jobs::feature();
    SHORT_CHANGE.covers(host, &prepared(host, &job), &job, model::as_a_short_change);
}

fn a_short_change_of_two_tasks(host: Host) {
    let job = jobs::two_tasks();
    SHORT_CHANGE.covers(host, &prepared(host, &job), &job, model::as_a_short_change);
}

fn a_feature_of_three_tasks(host: Host) {
    let job = jobs::three_tasks();
    THREE_TASKS.covers(host, &prepared(host, &job), &job, model::as_a_full_change);
}
