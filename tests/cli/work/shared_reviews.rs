//! Reviews that light tasks share, and what a reviewer may say besides yes and no.

use serde_json::json;

use super::world::*;

const FILES: [&str; 3] = ["src/a.txt", "src/b.txt", "src/c.txt"];
const MINOR: &str = "- Minor: a.txt:1 is long.\nVERDICT: approve";
const WRONG_PLAN: &str = "A file cannot be shared.\nVERDICT: plan";

fn begun(config: &str, files: [&str; 3]) -> World {
    let world = World::configured(config);
    world.begin(&(1..).zip(files).map(|(id, file)| task(id, file)).collect::<String>());
    world
}

/// Does three tasks of `size` lines, and returns the files that each review was shown.
fn reviews(world: &World, files: [&str; 3], size: usize) -> Vec<String> {
    let mut shown = Vec::new();
    for file in files {
        world.edit(file, &lines(file, size));
        world.next().exits(0);
        while let Some(reviewer) = world.status()["reviewer"].as_str() {
            let package = world.subagent_starts(reviewer);
            let read = files.into_iter().filter(|file| package.context().contains(&format!("+++ b/{file}")));
            shown.push(read.map(|file| &file[file.len() - 5..][..1]).collect());
            world.subagent_stops(reviewer, APPROVE).silent();
            world.next().exits(0);
        }
    }
    world.gatewalk(&["report", "--check"]).exits(0);
    shown
}

#[test]
fn tasks_share_a_review_until_they_weigh_enough_and_the_last_has_the_final_one() {
    for (config, files, size, expected) in [
        ("", FILES, 33, &["ab", "abc"][..]),
        ("", FILES, 19, &["abc"]),
        ("", FILES, 40, &["a", "b", "abc"]),
        ("", ["tests/a.txt", "tests/b.txt", "src/c.txt"], 50, &["abc"]),
        ("", ["src/auth/a.txt", "src/b.txt", "src/c.txt"], 1, &["a", "abc"]),
        ("", ["src/a.txt", "src/auth/b.txt", "src/c.txt"], 1, &["ab", "abc"]),
        ("[review]\nbatch_lines = 2", FILES, 1, &["ab", "abc"]),
        (EVERY_TASK, FILES, 1, &["a", "b", "abc"]),
    ] {
        assert_eq!(reviews(&begun(config, files), files, size), expected, "{config} {files:?} {size}");
    }
}

#[test]
fn the_report_names_the_review_that_covers_each_task() {
    let world = begun("", FILES);
    reviews(&world, FILES, 33);
    let report = world.gatewalk(&["report", "--json"]).json();
    let shared: Vec<_> = (0..3).map(|at| report["tasks"][at]["shared_review"].as_str()).collect();
    assert_eq!(shared, [Some("shared with task 2"), None, Some("part of the review of the whole change")]);
    world.gatewalk(&["report"]).says("- Review: shared with task 2");
}

/// The first two tasks are done, and their shared review has answered.
fn reviewed_together(report: &str) -> World {
    let world = begun("", FILES);
    world.finish_task("src/a.txt").exits(0).says("A later review covers it");
    world.asks_to_write("src/a.txt").denied("scope gate");
    world.edit("src/b.txt", &lines("b", 40));
    world.next().exits(0).says("start the `gw-reviewer`");
    world.review("gw-reviewer", report);
    world
}

#[test]
fn findings_in_an_earlier_tasks_file_can_be_fixed() {
    let world = reviewed_together(CHANGES);
    world.next().exits(1).says("a.txt:1 leaks.");
    world.asks_to_write("src/c.txt").denied("scope gate");
    world.edit("src/a.txt", "ok, fixed\n");
    world.next().exits(0);
    world.subagent_starts("gw-reviewer").tells_model("+ok, fixed").tells_model("+++ b/src/b.txt");
    world.subagent_stops("gw-reviewer", APPROVE).silent();
    world.next().exits(0).says("Task 2 is done");
    world.asks_to_write("src/a.txt").denied("scope gate");
}

#[test]
fn a_fix_that_breaks_an_earlier_tasks_check_does_not_finish_the_change() {
    let world = reviewed_together(CHANGES);
    world.next().exits(1);
    world.edit("src/a.txt", "no more\n");
    world.next().exits(0);
    world.review("gw-reviewer", APPROVE);
    world.next().exits(0);
    world.finish_task("src/c.txt").exits(0);
    world.review("gw-reviewer-deep", APPROVE);
    world.next().exits(1).says("A final check failed").says("grep -q ok 'src/a.txt'");
}

#[test]
fn minor_findings_reach_the_closing_message_and_the_report() {
    let world = reviewed_together(MINOR);
    world.next().exits(0).says("Task 2 is done");
    world.finish_task("src/c.txt").exits(0);
    world.review("gw-reviewer-deep", "## Minor\n- c.txt:1 is odd.\n\nVERDICT: approve");
    world.next().exits(0).says("minor findings").says("a.txt:1 is long.").says("c.txt:1 is odd.");
    world.gatewalk(&["report", "--check"]).exits(0).says("- Minor finding: ").says("a.txt:1 is long.");
    let report = world.gatewalk(&["report", "--json"]).json();
    assert_eq!(report["minor_findings"], json!(["a.txt:1 is long.", "c.txt:1 is odd."]));
}

#[test]
fn a_verdict_against_the_plan_leads_to_the_person() {
    let world = reviewed_together(WRONG_PLAN);
    world.next().exits(1).says("the plan itself is wrong").says("A file cannot be shared.");
    world.change_terms();
    world.next().exits(1).says("Changed: Task 3");
    world.stop().ends_well();
    world.prompt("yes").tells_person("is approved");
    world.edit("src/b.txt", &lines("shared", 40));
    world.next().exits(0);
    world.subagent_starts("gw-reviewer").tells_model("A file cannot be shared.").tells_model("+++ b/src/a.txt");
}

#[test]
fn a_run_passes_minor_findings_on_and_stops_at_a_verdict_against_the_plan() {
    for (review, exit, said) in [(MINOR, 0, "a.txt:1 is long."), (WRONG_PLAN, 1, "the plan itself is wrong")] {
        let world = World::new();
        world.plan(&two_tasks());
        world.put("../home/review", review);
        let agent = "cat > /dev/null; echo $GATEWALK_ROLE >> ~/calls; case $GATEWALK_TASK in \
                     1) echo ok > src/a.txt;; 2) echo ok > src/b.txt;; *) cat ~/review;; esac";
        world.gatewalk(&["run", "--agent-command", agent]).exits(exit).says(said);
        assert_eq!(world.read("../home/calls"), "medium\nmedium\nreviewer\n");
        if exit == 1 {
            world.next().exits(1).says("A file cannot be shared.");
        }
    }
}
