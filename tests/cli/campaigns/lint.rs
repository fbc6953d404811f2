use super::{agent, calls, check, checks, plan, project};
use crate::common::{Ran, Sandbox};
use crate::work::world::World;

/// Reports each `TODO` and `FIXME` outside a file with a suppression, and exits 1 if there is any.
const LINTER: &str = r#"echo run >> ~/runs
{ echo '<checkstyle>'
git grep -noE --untracked 'TODO|FIXME' -- '*.kt' | while IFS=: read -r file line word; do
  grep -q Suppress "$file" || echo "<file name='$PWD/$file'><error line='$line' source='demo.$word' message='$word at $PWD/$file:$line'/></file>"
done
echo '</checkstyle>'; } > "$1"
! grep -q error "$1""#;
const LINT: &str = "sh ~/lint.sh build/lint.xml";

fn linted() -> Sandbox {
    let sandbox = project(&[("app/A.kt", "TODO\nTODO\nFIXME\n"), ("app/B.kt", "TODO\n"), ("core/io/C.kt", "TODO\n")]);
    sandbox.write("../home/lint.sh", LINTER);
    sandbox.write("build/.keep", "");
    Ran::of(sandbox.command("sh").args(["-c", LINT])).exits(1);
    sandbox
}

#[test]
fn a_run_fixes_module_after_module_and_a_suppression_fails() {
    let sandbox = linted();
    sandbox.write("../home/rules.md", "### Task 9: Keep names\nVerify: `rm -rf x`\n");
    let plan =
        plan(&sandbox, &["lint", "build/lint.xml", "--verify", LINT, "--instructions", "../home/rules.md"], 2, 5);
    assert!(plan.contains("Files: `app/A.kt`, `app/B.kt`\n") && plan.contains("Files: `core/io/C.kt`\n"));
    let run = agent(
        &sandbox,
        "1.1) echo '@Suppress(\"TODO\")' >> app/A.kt; echo ok > app/B.kt;;\n1.2) echo ok > app/A.kt;;\n2.1) echo ok > core/io/C.kt;;",
    );
    sandbox.gatewalk(&run).exits(0);
    assert_eq!(calls(&sandbox), "1 1 2");
    assert!(sandbox.read("../home/prompt-1.2").contains("suppressed, not fixed: app/A.kt: `@Suppress TODO`"));
    assert!(sandbox.read("../home/prompt-2.1").contains("Keep names"));
    // Once for the report and once for each task; the final checks reuse the last.
    assert_eq!(sandbox.read("../home/runs").lines().count(), 3);
    sandbox.gatewalk(&["report", "--check"]).exits(0);
}

#[test]
fn a_finding_that_cannot_be_fixed_is_left_on_the_record_and_the_rest_is_shipped() {
    let sandbox = linted();
    sandbox.commit_all("Install");
    plan(&sandbox, &["lint", "build/lint.xml", "--verify", LINT], 2, 5);
    let run = agent(&sandbox, "1.*) echo FIXME > app/A.kt; echo ok > app/B.kt;;\n2.*) echo ok > core/io/C.kt;;");
    let left = "task 1: it leaves a finding unfixed: app/A.kt:1: demo.FIXME";
    sandbox.gatewalk(&run).exits(0).says(left);
    assert_eq!(calls(&sandbox), "1 1 1 2");
    sandbox.gatewalk(&["report"]).says("it leaves a finding unfixed");
    sandbox.gatewalk(&["ship", "--yes", "--branch", "lint"]).exits(0);
    assert_eq!(sandbox.git(&["grep", "-hE", "TODO|FIXME", "lint", "--", "*.kt"]).trim(), "FIXME");
    assert!(sandbox.git(&["log", "-1", "lint"]).contains("(some are left)"));
}

#[test]
fn the_fixes_outlast_later_attempts_that_do_harm_and_every_finding_left_is_named() {
    let sandbox = linted();
    sandbox.write("app/A.kt", "TODO\n".repeat(15));
    Ran::of(sandbox.command("sh").args(["-c", LINT])).exits(1);
    plan(&sandbox, &["lint", "build/lint.xml", "--verify", LINT], 2, 17);
    let run =
        agent(&sandbox, "1.1) echo ok > app/B.kt;;\n1.*) echo FIXME >> app/A.kt;;\n2.*) echo ok > core/io/C.kt;;");
    sandbox.gatewalk(&run).exits(0).says("unfixed: app/A.kt:15").says("later-attempts");
    assert_eq!([sandbox.read("app/A.kt"), sandbox.read("app/B.kt")], ["TODO\n".repeat(15), "ok\n".into()]);
}

#[test]
fn a_task_passes_partly_only_if_it_fixed_something_and_added_nothing() {
    let sandbox = linted();
    let plan = plan(&sandbox, &["lint", "build/lint.xml", "--verify", LINT], 2, 5);
    let partly = plan.replace(" -- ", " --partly -- ");
    check(&sandbox, &partly, 0).exits(1);
    sandbox.write("app/B.kt", "");
    check(&sandbox, &plan, 0).exits(1).says("the person can approve `--partly`");
    check(&sandbox, &partly, 0).exits(0).says("still there: app/A.kt:3");
    sandbox.write("app/B.kt", "FIXME\n");
    check(&sandbox, &partly, 0).exits(1).says("new: app/B.kt:1");
}

#[test]
fn findings_are_matched_without_their_lines() {
    let sandbox = linted();
    let plan = plan(&sandbox, &["lint", "build/lint.xml", "--verify", LINT, "--rule", "todo"], 2, 4);
    check(&sandbox, &plan, 0).exits(1).says("still there: app/A.kt:2: demo.TODO");
    sandbox.write("app/B.kt", "");
    sandbox.write("app/A.kt", "\n".repeat(20) + "FIXME\n");
    check(&sandbox, &plan, 0).exits(0);
    check(&sandbox, &plan, 1).exits(1).says("still there: core/io/C.kt:1");
    sandbox.write("app/A.kt", "FIXME\nFIXME\n");
    check(&sandbox, &plan, 0).exits(1).says("new: app/A.kt:2: demo.FIXME");
    sandbox.write("app/A.kt", "");
    sandbox.write("app/New.kt", "TODO\n");
    check(&sandbox, &plan, 0).exits(1).says("new: app/New.kt:1");
}

#[test]
fn only_suppressions_that_are_new_count() {
    let sandbox = linted();
    sandbox.write("app/Old.kt", "@Suppress(\n\"One\",\n)\n");
    sandbox.write("app/lint-baseline.xml", "<issues><issue id='a'/></issues>");
    sandbox.commit_all("Suppress");
    sandbox.write("app/Mine.kt", "@Suppress(\"Uncommitted\")\n");
    let plan = plan(&sandbox, &["lint", "build/lint.xml", "--verify", LINT], 2, 5);
    sandbox.write("core/io/C.kt", "");
    sandbox.git(&["mv", "app/Old.kt", "app/Moved.kt"]);
    check(&sandbox, &plan, 1).exits(0);
    for (file, cheat, said) in [
        ("app/Moved.kt", "@Suppress(\n\"One\",\n\"Two\",\n)\n", "`@Suppress Two`"),
        ("app/lint-baseline.xml", "<issues><issue id='a'/><issue id='b'/></issues>", "an entry of the baseline"),
        ("app/build.gradle", "lint { disable 'TODO' }", "app/build.gradle"),
    ] {
        let before = sandbox.read(file);
        sandbox.write(file, cheat);
        check(&sandbox, &plan, 1).exits(1).says(said);
        sandbox.write(file, before);
    }
}

#[test]
fn a_report_that_the_command_does_not_write_is_stale_and_is_kept() {
    let sandbox = linted();
    let plan = plan(&sandbox, &["lint", "build/lint.xml", "--verify", "sh ~/other.sh || true"], 2, 5);
    sandbox.write("../home/other.sh", "echo 'e: no such task'");
    sandbox.write("build/lint.xml", "<checkstyle/>");
    check(&sandbox, &plan, 0)
        .exits(1)
        .says("e: no such task")
        .says("stale report: the command did not write build/lint.xml");
    assert_eq!(sandbox.read("build/lint.xml"), "<checkstyle/>");
    sandbox.write("../home/other.sh", "touch build/lint.xml");
    check(&sandbox, &plan, 0).exits(1).says("build/lint.xml is an empty file");
}

#[test]
fn a_linter_that_is_missing_pauses_the_run_and_blocks_no_task() {
    let sandbox = linted();
    plan(&sandbox, &["lint", "build/lint.xml", "--verify", "no-such-linter"], 2, 5);
    sandbox.gatewalk(&agent(&sandbox, "*) echo ok > app/A.kt;;")).exits(1).says("fault of the environment");
    assert_eq!(calls(&sandbox), "1");
}

#[test]
fn a_report_in_the_tree_is_no_part_of_the_work_also_with_jobs() {
    let sandbox = linted();
    let report = sandbox.read("build/lint.xml");
    sandbox.write("lint.out", &report);
    plan(&sandbox, &["lint", "lint.out", "--verify", "sh ~/lint.sh lint.out"], 2, 5);
    let run = agent(&sandbox, "1.1) echo ok > app/A.kt; echo ok > app/B.kt;;\n2.1) echo ok > core/io/C.kt;;");
    sandbox.gatewalk(&[&run[..], &["--jobs", "2"]].concat()).exits(0);
    assert_eq!(sandbox.read("lint.out"), report);
}

#[test]
fn a_baseline_as_the_report_shrinks_with_the_work() {
    let issue = "<issue id='Old' message='It is old'><location file='src/A.kt'/></issue>";
    let baseline = |count| format!("<issues type='baseline'>{}</issues>\n", issue.repeat(count));
    let sandbox = project(&[("app/src/A.kt", "old\nold\n"), ("app/lint-baseline.xml", &baseline(2))]);
    let update = format!(
        "{{ printf \"<issues type='baseline'>\"; grep old app/src/A.kt | while read -r _; do printf \"{issue}\"; done; echo '</issues>'; }} > app/lint-baseline.xml"
    );
    sandbox.write("../home/update.sh", update);
    let plan = plan(&sandbox, &["lint", "app/lint-baseline.xml", "--verify", "sh ~/update.sh"], 1, 2);
    assert!(plan.contains("Files: `app/src/A.kt`, `app/lint-baseline.xml`"));
    sandbox.gatewalk(&agent(&sandbox, "1.1) echo old > app/src/A.kt;;\n1.2) echo new > app/src/A.kt;;")).exits(0);
    assert_eq!(sandbox.read("app/lint-baseline.xml"), baseline(0));
}

#[test]
fn the_goal_cannot_be_edited() {
    let sandbox = linted();
    let plan = plan(&sandbox, &["lint", "build/lint.xml", "--verify", LINT], 2, 5);
    let goal = format!(".gatewalk/plans/campaign-{}.json", checks(&plan)[0].split(' ').nth(3).unwrap());
    let json = sandbox.read(&goal);
    sandbox.write(&goal, format!("\u{feff}{}", json.replace('\n', "\r\n")));
    check(&sandbox, &plan, 0).exits(1).says("still there");
    sandbox.write(&goal, json.replace("app/A.kt", "app/Z.kt"));
    check(&sandbox, &plan, 0).exits(1).says("has been edited");
}

#[test]
fn a_conversation_works_through_the_same_plan() {
    let world = World::new();
    world.put("src/A.kt", "TODO\n");
    world.put("../home/lint.sh", LINTER);
    world.put("build/.keep", "");
    Ran::of(world.sandbox.command("sh").args(["-c", LINT])).exits(1);
    world.gatewalk(&["tasks", "lint", "build/lint.xml", "--verify", LINT]).exits(0).says("1 task for 1 finding");
    world.gatewalk(&["tasks", "lint", "build/lint.xml", "--verify", LINT]).exits(1).says("is still open");
    world.asks_to_write("src/A.kt").denied("approv");
    world.types("gw-approve", "").tells_model("is approved");
    world.edit("src/A.kt", "FIXME\n");
    world.next().exits(1).says("new: src/A.kt:1");
    world.edit("src/A.kt", "ok\n");
    world.next().exits(0).says("gw-reviewer-light");
}

#[test]
fn findings_that_vanish_in_a_new_crash_are_not_fixed() {
    let sandbox = project(&[("app/A.kt", "")]);
    let crash = |why: &str| format!("<issue id='LintError' message='{why}'><location file='/ci/app'/></issue>");
    let finding = "<issue id='Toast'><location file='app/A.kt'/></issue>";
    sandbox.write("build/lint.xml", format!("<issues>{}{finding}</issues>", crash("No classes")));
    let plan = plan(&sandbox, &["lint", "build/lint.xml", "--verify", "cp ~/next.xml build/lint.xml"], 1, 1);
    sandbox.write("../home/next.xml", format!("<issues>{}</issues>", crash("Unexpected failure")));
    check(&sandbox, &plan, 0).exits(1).says("LintError Unexpected failure");
    sandbox.write("../home/next.xml", format!("<issues>{}</issues>", crash("No classes")));
    check(&sandbox, &plan, 0).exits(0);
}

#[test]
fn resources_are_fixed_together_under_any_qualifier_and_newer_versions_count_for_nothing() {
    let res = |path: &str| format!("app/src/main/res/{path}");
    let layouts: Vec<_> = (1..=14).map(|number| res(&format!("layout/old_{number}.xml"))).collect();
    let (icon, moved, strings) = (res("drawable/logo.png"), res("drawable-nodpi/logo.webp"), res("values/strings.xml"));
    let files = layouts.iter().chain([&icon, &strings]).map(|file| (file.as_str(), "")).collect::<Vec<_>>();
    let sandbox = project(&files);
    let report = |issues: &[(&str, &str)]| {
        let issue =
            |(rule, file): &(&str, &str)| format!("<issue id='{rule}' message='m'><location file='{file}'/></issue>");
        sandbox
            .write("../home/report.xml", format!("<issues>{}</issues>", issues.iter().map(issue).collect::<String>()));
        sandbox.write("build/lint.xml", sandbox.read("../home/report.xml"));
    };
    let mut issues: Vec<_> = layouts.iter().chain([&strings]).map(|file| ("UnusedResources", file.as_str())).collect();
    issues.extend([("IconLocation", icon.as_str()), ("GradleDependency", "app/build.gradle")]);
    report(&issues);
    let plan = plan(&sandbox, &["lint", "build/lint.xml", "--verify", "cp ~/report.xml build/lint.xml"], 2, 16);
    assert_eq!(plan.matches("Files: `app/src/*/res/**`\n").count(), 2, "{plan}");
    assert!(plan.contains("Fix 15 findings in old_1.xml and 14 more"), "{plan}");

    sandbox.write(&moved, "");
    report(&[("IconLocation", &moved), ("NewerVersionAvailable", "core/io/build.gradle")]);
    check(&sandbox, &plan, 0).exits(1).says(&format!("still there: {moved}"));
    check(&sandbox, &plan, 1).exits(0);
}
