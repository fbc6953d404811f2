//! Asking, splitting and checking.

use super::*;

#[test]
fn branches_reach_the_remote_and_the_checkout_stays_as_it_was() {
    let world = finished(5);
    world.put("README.md", "Stashed.\n");
    world.sandbox.git(&["stash", "-q"]);
    world.put("staged.txt", "mine\n");
    world.sandbox.git(&["add", "staged.txt"]);
    let everything = || {
        let files =
            [".git/index", ".git/HEAD", ".git/refs/heads/main", ".git/logs/HEAD", ".git/logs/refs/stash", "src/1.txt"];
        let listings = [&["--no-optional-locks", "status", "--porcelain"][..], &["worktree", "list"]];
        (files.map(|file| std::fs::read(world.root.join(file)).unwrap()), listings.map(|args| world.sandbox.git(args)))
    };
    let before = everything();

    let outcome = shipped(&world, &["--batch", "2", "--push"], 0);
    assert_eq!(overview(&outcome), json!([["pushed", [1, 2]], ["pushed", [3, 4]], ["pushed", [5]]]));
    assert_eq!(everything(), before);
    assert_eq!(changes(&world, name(&outcome, 1)), "A\tsrc/3.txt\nA\tsrc/4.txt\n");
    assert_eq!(heads(&world, "../remote.git"), heads(&world, ".git"));
    std::fs::remove_dir_all(world.root.join(".gatewalk/state/objects")).unwrap();
    world.sandbox.git(&["fsck", "--full"]);
    remote(&world, &["fsck", "--full", "--strict"]);
    let commit = remote(&world, &["log", "-1", "--format=%an <%ae>%n%B", name(&outcome, 0)]);
    assert!(
        commit.starts_with("Test <test@example.com>\nCart (task 1 and 1 more)\n\n- Task 1: Write src/1.txt\n"),
        "{commit}"
    );
}

#[test]
fn nothing_happens_without_the_persons_word() {
    let world = finished(2);
    world
        .gatewalk(&["ship", "--push"])
        .exits(1)
        .says("2 files, tasks 1-2")
        .says("grep -q ok 'src/2.txt'")
        .says("Pushes go to origin")
        .says("--yes");
    assert_eq!(overview(&shipped(&world, &["--dry-run", "--push"], 0)), json!([["planned", [1, 2]]]));
    world.prompt("Ship it");
    world.asks_to_run("gatewalk ship --yes --push").denied("not for an agent");
    let mut in_a_script = world.sandbox.command(GATEWALK);
    Ran::of(in_a_script.env("CODEX_SESSION_ID", "one").args(["ship", "--yes"])).exits(1).says("an agent's shell");
    assert_eq!([heads(&world, ".git"), heads(&world, "../remote.git")].concat(), [""; 0]);
}

#[test]
fn tied_tasks_stay_together_and_a_group_too_large_is_refused() {
    let world = project();
    let second = custom(2, "`src/2.txt`, `src/1.txt`", "grep -q ok src/2.txt", "");
    let fourth = custom(4, "`src/4.txt`", "grep -q ok src/4.txt", "After: 3");
    world.plan(&[task(1, "src/1.txt"), second, task(3, "src/3.txt"), fourth, task(5, "src/5.txt")].concat());
    run(&world, &format!("{HONEST}; [ $GATEWALK_TASK != 2 ] || echo more >> src/1.txt"), &[]).exits(0);

    ship(&world, &["--batch", "1"])
        .exits(1)
        .says("Refused, tasks 1-2: 2 files are more than the 1")
        .says("pass `--batch 2`");
    let outcome = shipped(&world, &["--batch", "3"], 0);
    assert_eq!(overview(&outcome), json!([["created", [5]], ["created", [1, 2]], ["created", [3, 4]]]));
    assert_eq!(world.sandbox.git(&["show", &format!("{}:src/1.txt", name(&outcome, 1))]), "ok\nmore\n");
}

#[test]
fn a_branch_that_is_red_alone_is_not_made_and_the_others_are() {
    let world = project();
    world.plan(
        &[task(1, "src/1.txt"), custom(2, "`src/2.txt`", "cat src/1.txt src/2.txt", ""), task(3, "src/3.txt")].concat(),
    );
    run(&world, HONEST, &[]).exits(0);
    let outcome = shipped(&world, &["--batch", "1", "--push"], 1);
    assert_eq!(overview(&outcome), json!([["pushed", [1]], ["red", [2]], ["pushed", [3]]]));
    assert!(outcome["branches"][1]["error"].as_str().unwrap().contains("src/1.txt: No such file"));
    assert_eq!(heads(&world, ".git").len(), 2);
    assert_eq!(shipped(&world, &["--skip", "2"], 0)["later"][0]["tasks"], json!([2]));
}

#[test]
fn a_project_check_counts_only_where_the_base_passes_it() {
    let world = finished(2);
    let checks = "['test -e src/2.txt', 'test ! -e src/2.txt', 'test -e build/ready']";
    world.put(
        ".gatewalk/config.toml",
        &format!("[verify]\ncommands = {checks}\n[ship]\nbatch = 1\nprepare = 'mkdir build && touch build/ready'\n"),
    );
    let outcome = shipped(&world, &[], 1);
    let results = |at: usize| {
        Vec::from_iter(outcome["branches"][at]["checks"].as_array().unwrap().iter().map(|check| &check["result"]))
    };
    assert_eq!(json!(results(0)), json!(["passed", "also_fails_on_base", "passed", "passed"]));
    assert_eq!(json!(results(1)), json!(["passed", "passed", "failed", null]));
    assert_eq!(overview(&outcome), json!([["created", [1]], ["red", [2]]]));
}

#[test]
fn a_check_that_cannot_start_is_not_excused_by_the_base() {
    let world = finished(1);
    world.put(".gatewalk/config.toml", "[verify]\ncommands = ['build/tool']\n");
    ship(&world, &[]).exits(1).says("`build/tool` could not start in a scratch checkout; `prepare`");
    assert_eq!(heads(&world, ".git"), [""; 0]);
}

#[test]
fn templates_name_the_branch_and_the_commit() {
    let world = finished(2);
    for (args, said) in [
        (&["--branch", "{tiket}"][..], "unknown placeholder {tiket}"),
        (&["--message", "{ticket}: x"], "there is no ticket"),
        (&["--branch", "one", "--batch", "1"], "put {n} or {id} into it"),
        (&["--branch", "a..{n}"], "is no branch name"),
        (&["--skip", "9"], "no finished task"),
        (&["--new-ticket"], "[tracker]"),
    ] {
        ship(&world, args).exits(2).says(said);
    }
    ship(&world, &["--ticket", "APP-7", "--branch", "fix/{ticket}/{module}-{n}", "--message", "[{ticket}] {title}"])
        .exits(0);
    assert_eq!(world.sandbox.git(&["log", "-1", "--format=%s", "fix/APP-7/src-1"]), "[APP-7] Cart\n");
}

#[test]
fn commits_are_signed_where_the_config_says_so() {
    let world = finished(1);
    let signer = world.sandbox.bin.join("signer");
    let signature = "-----BEGIN PGP SIGNATURE-----\\n\\nabc\\n-----END PGP SIGNATURE-----\\n";
    world.sandbox.write(
        &signer,
        format!("#!/bin/sh\ncat >/dev/null\nprintf '\\n[GNUPG:] SIG_CREATED \\n' >&2\nprintf -- '{signature}'\n"),
    );
    Ran::of(world.sandbox.command("chmod").arg("+x").arg(&signer)).exits(0);
    world.sandbox.git(&["config", "commit.gpgSign", "yes"]);
    world.sandbox.git(&["config", "gpg.program", "signer"]);
    let outcome = shipped(&world, &[], 0);
    assert!(world.sandbox.git(&["cat-file", "commit", name(&outcome, 0)]).contains("\ngpgsig -----BEGIN PGP"));
}
