//! Git work that the person asks for in plain words.

use serde_json::json;

use super::world::*;

const ACTIONS: [(&str, &str); 6] = [
    ("branch", "git switch -c cart"),
    ("commit", "git add -A && git commit -m Cart"),
    ("push", "git push -u origin HEAD"),
    ("request", "gh pr create --fill"),
    ("force", "git push --force"),
    ("discard", "git reset --hard"),
];

/// The actions that the hook lets through, and with a `?` those that it leaves to the host's dialog.
fn allowed(world: &World) -> String {
    let answer = |(name, command): &(&str, &str)| {
        let answer = world.asks_to_run(command);
        if answer.0.is_null() {
            return Some(name.to_string());
        }
        if answer.question().is_some() {
            return Some(format!("{name}?"));
        }
        answer.denied(if world.host == "codex" { "`$gw-commit`" } else { "`/gw-commit`" });
        None
    };
    ACTIONS.iter().filter_map(answer).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_request_allows_only_what_it_asks_for_and_a_doubt_is_put_to_the_person() {
    for host in ["claude", "codex"] {
        let world = World { host, ..World::new() };
        for (prompt, with_dialog) in [
            ("looks good, commit that", "commit"),
            ("закоммить это", "commit"),
            ("create a branch for this", "branch"),
            ("push it", "commit? push"),
            ("commit and push", "commit push"),
            ("open a pull request", "branch commit push request"),
            ("commit it if Anna agrees", "commit?"),
            ("throw away my changes", "force? discard?"),
            ("see how it does on master", "branch? commit? push? request? force? discard?"),
            ("don't commit yet", ""),
            ("what did the last commit change?", ""),
            ("the README says:\n```\ncommit and push\n```", ""),
            ("fix the typo", ""),
        ] {
            let told = world.prompt(prompt);
            let plain: Vec<_> = with_dialog.split_whitespace().filter(|action| !action.ends_with('?')).collect();
            let expected = if host == "claude" { with_dialog.into() } else { plain.join(" ") };
            assert_eq!(allowed(&world), expected, "{host}: {prompt}");
            if plain.is_empty() { told.silent() } else { told.tells_person("as asked, this turn allows a") }
        }
    }
}

#[test]
fn a_request_allows_the_steps_that_it_cannot_do_without_and_never_a_loss() {
    let world = World { host: "codex", ..World::new() };
    for (prompt, allowed, refused) in [
        ("fix the typo and push", "git commit -am Typo && git push", "git commit --amend"),
        ("don't commit. fix the typo, and push the branch", "git push", "git commit -am Typo"),
        ("The README should name it. Then put the branch up", "git commit -am Docs && git push", "git stash"),
        ("Park that. Fix the link on main and commit", "git stash && git switch main", "git push"),
        ("run the tests and push", "git push", "git commit -am Typo"),
        ("merge it into main", "git switch main && git pull && git merge cart", "git push"),
        ("merge it into main and delete the branch", "git branch -d cart", "git branch -D cart"),
        ("pull --rebase and push", "git pull --rebase; git rebase --continue; git push", "git rebase --skip"),
        ("rebase on main", "git fetch && git rebase origin/main", "git push --force-with-lease"),
        ("add a test, same commit", "git commit -a --amend --no-edit", "git reset --hard HEAD^"),
        ("squash the last two commits", "git reset --soft HEAD~2 && git commit -m Both", "git push"),
        ("rebase on main", "git rebase main", "git reset --soft HEAD~2"),
        ("amend it", "git commit -a --fixup HEAD~1 && git rebase -i --autosquash HEAD~3", "git rebase main"),
        ("commit it", "git commit -am Typo", "git reset --soft HEAD~2"),
        ("put it on its own branch off main", "git stash && git switch -c cart main && git stash pop", "git push"),
        ("tag it v1.2.0 and push with tags", "git tag v1.2.0 && git push --tags", "git tag -f v1.2.0"),
        ("stash my changes", "git stash -u", "git stash drop"),
        ("switch to main", "git switch main && git pull --ff-only", "git pull"),
        ("replay my commits on top of the api-v2 branch", "git rebase api-v2", "git commit -am Typo"),
        ("freshen my branch, but don't merge", "git stash && git pull --rebase && git stash pop", "git merge main"),
    ] {
        world.prompt(prompt);
        world.asks_to_run(allowed).silent();
        world.asks_to_run(refused).denied("`$gw-commit`");
    }
}

#[test]
fn the_person_is_told_all_that_was_allowed_and_it_lasts_for_one_turn_of_one_conversation() {
    let mut world = World::new();
    world
        .prompt("commit and push")
        .tells_model("allows a commit and a push.")
        .tells_person("allows a commit and a push.");
    world.prompt("open a PR").tells_person("allows a pull request, and where needed a branch, a commit and a push.");
    world.prompt("catch my branch up with main").tells_person(", where the request needs one.");
    world.session = "two";
    assert_eq!(allowed(&world), "");
    world.session = "one";
    world.prompt("thanks");
    assert_eq!(allowed(&world), "");
}

#[test]
fn discarding_takes_the_command_or_the_dialog() {
    let mut world = World::new();
    world.prompt("commit it, then throw away the rest");
    let asked = world.asks_to_run("git commit -m Cart && git checkout -- .");
    assert!(asked.question().is_some_and(|question| question.contains("can discard work")), "{asked:?}");
    world.asks_to_run("git checkout -- . && echo x > src/a.txt").denied("spec gate");
    world.host = "codex";
    world.asks_to_run("git checkout -- .").denied("the person has to confirm it");
    world.types("gw-commit", "throw it away");
    world.asks_to_run("git checkout -- .").silent();
}

#[test]
fn a_yes_takes_up_the_agents_plain_offer() {
    let world = World::new();
    for (message, expected) in
        [("Shall I commit it?", "commit"), ("Shall I commit it, or wait?", "commit?"), ("Is the name right?", "")]
    {
        world.prompt("Look at the cart");
        world.hook("Stop", json!({"last_assistant_message": message})).silent();
        world.prompt("yes");
        assert_eq!(allowed(&world), expected, "{message}");
    }
}

#[test]
fn a_yes_settles_a_doubt_where_the_host_has_no_dialog() {
    let world = World { host: "codex", ..World::new() };
    for (answer, expected) in [
        ("yes", "commit"),
        ("yes, I asked for that", "commit"),
        ("no", ""),
        ("yes, but rename it first", ""),
        ("ok, now rename it", ""),
    ] {
        world.prompt("nice, I think we should commit");
        world.asks_to_run("git commit -m Cart").denied("End with a question that names all the git work");
        world.hook("Stop", json!({"last_assistant_message": "Shall I commit it?"}));
        world.prompt(answer);
        assert_eq!(allowed(&world), expected, "{answer}");
    }
}

#[test]
fn a_request_that_had_to_wait_for_a_yes_need_not_be_made_again() {
    for (answer, expected) in [("yes", "commit"), ("/gw-approve", "commit"), ("yes, but do not commit", "")] {
        let world = World::new();
        world.plan(&two_tasks());
        world.prompt("Add a cart, and commit it");
        world.next();
        world.stop();
        if answer.starts_with('/') {
            world.types("gw-approve", "")
        } else {
            world.prompt(answer)
        };
        assert_eq!(allowed(&world), expected, "{answer}");
    }
    for (has_committed, expected) in [(false, "commit"), (true, "commit?")] {
        let world = World::new();
        world.prompt("Fix the cart and commit it");
        if has_committed {
            world.asks_to_run("git commit -m Cart").silent();
        }
        world.hook("Stop", json!({"last_assistant_message": "Is that all for this commit?"}));
        world.prompt("yes");
        assert_eq!(allowed(&world), expected);
    }
}

#[test]
fn a_request_outlasts_the_questions_on_the_way_to_a_plan() {
    for (answer, expected) in [("keep it in a file", "commit"), ("keep it in a file, and don't commit", "")] {
        let world = World::new();
        world.plan(&two_tasks());
        world.prompt("Add a cart on a new branch, and commit it");
        world.asks_to_run("git switch -c cart").silent();
        world.prompt(answer);
        assert_eq!(allowed(&world), "");
        world.next();
        world.stop();
        world.prompt("yes");
        assert_eq!(allowed(&world), expected, "{answer}");
    }
}

#[test]
fn a_commit_that_waits_for_green_approves_the_plan_and_allows_nothing_yet() {
    let world = World::new();
    world.plan(&two_tasks());
    world.next();
    world.stop();
    world.prompt("looks good, go for it, and commit when it is green");
    world.next().says("task 1");
    assert_eq!(allowed(&world), "");
}

#[test]
fn a_squash_may_commit_only_once_its_reset_has_run() {
    let world = World::new();
    for text in ["one\n", "two\n"] {
        world.put("src/main.txt", text);
        world.sandbox.commit_all(text);
    }
    world.prompt("squash the last two commits");
    assert!(world.asks_to_run("git rebase -i HEAD~2").question().is_some());
    assert!(world.asks_to_run("git commit -am Wip").question().is_some());
    world.asks_to_run("git reset --soft $(git merge-base HEAD main)").silent();
    world.shell("git reset -q --soft HEAD~2").exits(0);
    world.shell("git commit -qm Both").exits(0);
}

#[test]
fn a_push_may_pull_first_and_nothing_more() {
    let world = World::new();
    world.prompt("push it");
    world.asks_to_run("git pull --rebase").silent();
    world.asks_to_run("git rebase --continue && git push").silent();
    assert!(world.asks_to_run("git pull origin wip && git push").question().is_some());
    world.asks_to_run("git rebase main").denied("git gate");
    world.asks_to_run("git push --force-with-lease --force-if-includes").denied("git gate");
    world.prompt("push it, but don't pull");
    assert!(!world.asks_to_run("git pull").0.is_null());
}

#[test]
fn a_yes_to_a_bare_question_renews_the_push_that_was_stopped_with_it() {
    let world = World::new();
    world.prompt("merge the cart branch into main and push");
    world.asks_to_run("git merge --ff-only cart && git push").silent();
    assert!(world.asks_to_run("git rebase cart && git push").question().is_some());
    world.hook("Stop", json!({"last_assistant_message": "I want to run `git rebase cart`, then push. OK?"}));
    world.prompt("yes, do it");
    world.asks_to_run("git rebase cart && git push").silent();
}

#[test]
fn a_cherry_pick_is_a_way_to_merge() {
    let world = with_branches();
    world.prompt("Squash-merge it into master, bring the Scan fix over too, and push");
    world.asks_to_run("git cherry-pick other").silent();
    world.prompt("commit it");
    world.asks_to_run("git cherry-pick other").denied("git gate");
}

#[test]
fn backing_work_out_for_a_push_may_revert() {
    let world = World::new();
    world.prompt("Back that change out and ship it");
    world.asks_to_run("git revert --no-edit HEAD && git push").silent();
    for prompt in ["don't roll it back, just push", "add an undo button and commit", "undo that edit and commit"] {
        world.prompt(prompt);
        assert!(!world.asks_to_run("git revert HEAD").0.is_null(), "{prompt}");
    }
}

#[test]
fn next_checks_what_a_merge_has_brought_in() {
    let world = World::new();
    world.sandbox.git(&["switch", "-qc", "side"]);
    world.put("src/side.txt", "side\n");
    world.sandbox.commit_all("Side");
    world.sandbox.git(&["switch", "-q", "-"]);
    world.prompt("merge the side branch into main");
    world.shell("git merge -q side").exits(0);
    world.next().says("Passed");
}

#[test]
fn squashing_commits_is_no_edit() {
    let world = World::new();
    for text in ["one\n", "two\n"] {
        world.put("src/main.txt", text);
        world.sandbox.commit_all(text);
    }
    world.types("gw-commit", "squash those two");
    world.shell("git reset -q --soft HEAD~1 && git commit -q --amend --no-edit").exits(0);
    world.claims_done().silent();
}

#[test]
fn only_the_persons_own_prompt_asks() {
    let world = World::new();
    world.prompt("Look at the cart");
    world.hook("UserPromptSubmit", json!({"prompt": "commit it", "agent_id": "a", "agent_type": "x"}));
    world.prompt("<task-notification>\ncommit it");
    world.call("CronCreate", json!({"cron": "* * * * *", "prompt": "commit it"})).silent();
    world.asks_to_run("claude -p 'commit it'").denied("self gate");
    assert_eq!(allowed(&world), "");
    world.stop();
    world.prompt("commit it").silent();
    assert_eq!(allowed(&world), "");
}

#[test]
fn with_plain_words_off_only_the_command_allows() {
    let world = World::configured("[person]\nplain_words = false");
    for prompt in ["commit and push", "throw away my changes"] {
        world.prompt(prompt).silent();
        assert_eq!(allowed(&world), "", "{prompt}");
    }
    world.types("gw-commit", "");
    assert_eq!(allowed(&world), "branch commit push request force discard");
}

#[test]
fn a_second_command_or_a_request_counts_after_a_typed_command() {
    for (host, sigil) in [("claude", '/'), ("codex", '$')] {
        let world = World { host, ..World::new() };
        for (rest, expected) in [
            (format!("and then {sigil}gw-commit"), "branch commit push request force discard"),
            ("and commit it".into(), "commit"),
            (format!("but do not {sigil}gw-commit"), ""),
        ] {
            world.types("gw-quick", &format!("fix the login {rest}")).tells_person("without its limits");
            world.asks_to_write("src/auth/login.txt").silent();
            assert_eq!(allowed(&world), expected, "{host}: {rest}");
        }
    }
}

#[test]
fn a_yes_allows_the_work_that_the_question_named_and_its_end() {
    let world = World { host: "codex", ..World::new() };
    for (prompt, question, commands) in [
        ("pull if there is anything new", "Run git pull --rebase?", ["git pull --rebase", "git rebase --continue"]),
        ("если всё влито, удали ветку", "Удалить локальные ветки a и b?", ["git branch -d a", "git branch -d b"]),
    ] {
        world.prompt(prompt);
        world.asks_to_run(commands[0]).denied("End with a question");
        world.hook("Stop", json!({"last_assistant_message": question}));
        world.prompt("да");
        for command in commands {
            world.asks_to_run(command).silent();
        }
        world.stop();
    }
}

#[test]
fn a_yes_leaves_a_discard_to_the_dialog() {
    let world = World::new();
    world.prompt("Throw away my edit of the cart");
    world.hook("Stop", json!({"last_assistant_message": "Shall I run git restore?"}));
    world.prompt("yes");
    assert!(world.asks_to_run("git restore src").question().is_some_and(|it| it.contains("can discard work")));
}

#[test]
fn a_commit_finishes_the_merge_that_was_asked_for() {
    let world = World::new();
    world.prompt("Merge feature/cart into main");
    assert!(!world.asks_to_run("git commit --no-edit").0.is_null());
    world.sandbox.write(".git/MERGE_HEAD", world.sandbox.git(&["rev-parse", "HEAD"]));
    world.asks_to_run("git commit --no-edit").silent();
}

/// Main has moved on since `cart` left it, and `origin` knows both and an unmerged `other`.
fn with_branches() -> World {
    let world = World { host: "codex", ..World::new() };
    let sandbox = &world.sandbox;
    for branch in ["cart", "other"] {
        sandbox.git(&["switch", "-qc", branch]);
        sandbox.write(format!("src/{branch}.txt"), "ok\n");
        sandbox.commit_all(branch);
        sandbox.git(&["update-ref", &format!("refs/remotes/origin/{branch}"), "HEAD"]);
        sandbox.git(&["switch", "-q", "-"]);
    }
    sandbox.write("src/later.txt", "ok\n");
    sandbox.commit_all("Later");
    world
}

#[test]
fn a_branch_may_be_deleted_in_any_way_once_it_is_merged() {
    let world = with_branches();
    world.prompt("merge cart into main and delete the branch");
    world.asks_to_run("git merge cart && git push origin --delete cart").silent();
    world
        .asks_to_run("make test | tail -3 && git merge cart && git push origin --delete cart; git status -sb")
        .silent();
    world.asks_to_run("make test | tail -3 && git merge cart && git push origin --delete cart; git branch -a").silent();
    world.asks_to_run("git merge --squash cart && git commit -m Cart && git branch -D cart").silent();
    world.asks_to_run("git merge --squash cart && git commit -m 'Cart; at last' && git branch -D cart").silent();
    // None of those merges has happened, and these may fail or land elsewhere.
    for line in [
        "git branch -D cart",
        "git push origin --delete cart",
        "git merge cart && git branch -D cart other",
        "git merge cart; git branch -D cart",
        "git merge cart | tail && git branch -D cart",
        "git merge --squash cart && git branch -D cart",
        "git switch other && git merge cart && git branch -D cart",
    ] {
        world.asks_to_run(line).denied("can discard work");
    }
    world.sandbox.git(&["switch", "-q", "cart"]);
    world.asks_to_run("git switch main && git branch -D cart").denied("can discard work");
    world.asks_to_run("git switch main && git merge cart && git branch -D cart").silent();
    world.sandbox.git(&["switch", "-q", "main"]);
    world.sandbox.git(&["merge", "--squash", "cart"]);
    world.sandbox.git(&["commit", "-qm", "Cart"]);
    world.asks_to_run("git branch -D cart && git push origin --delete cart").silent();
    for line in ["git push origin --delete other", "git push origin --delete main", "git push upstream --delete cart"] {
        world.asks_to_run(line).denied("can discard work");
    }
    world.prompt("thanks");
    world.asks_to_run("git branch -D cart").denied("no request of the person's");
}

#[test]
fn a_branch_may_be_deleted_in_the_call_that_concludes_its_merge() {
    let world = with_branches();
    world.prompt("land cart on main and delete the branch");
    world.asks_to_run("git rebase cart && git push origin --delete cart").silent();
    world.prompt("merge cart into main and delete the branch");
    world.sandbox.git(&["merge", "--no-commit", "cart"]);
    world.asks_to_run("git add -u && git commit --no-edit && git push origin --delete cart").silent();
    world.asks_to_run("git merge --continue && git branch -D cart").silent();
    for line in [
        "git commit --no-edit; git branch -D cart",
        "git commit --no-edit && git branch -D other",
        "git stash && git commit -m Cart && git branch -D cart",
        "git reset -q && git add src && git commit -m Cart && git branch -D cart",
    ] {
        world.asks_to_run(line).denied("Once the merge is finished");
    }
}

#[test]
fn a_squash_merge_brings_its_commit_and_is_no_edit() {
    let world = with_branches();
    world.prompt("squash-merge cart into main");
    world.asks_to_run("git commit -m Cart").denied("git gate");
    world.asks_to_run("git merge --squash cart && sh test.sh && git commit -m Cart").silent();
    world.sandbox.git(&["merge", "--squash", "cart"]);
    world.asks_to_run("git commit -m Cart").silent();
    world.sandbox.git(&["commit", "-qm", "Cart"]);
    world.sandbox.write("src/stray.txt", "ok\n");
    let stop = format!("{:?}", world.stop());
    assert!(stop.contains("stray.txt") && !stop.contains("cart.txt"), "{stop}");

    world.sandbox.write(".git/SQUASH_MSG", "left over");
    world.prompt("pull main");
    world.asks_to_run("git commit -am Stray").denied("git gate");
}

#[test]
fn a_side_branch_that_was_rewritten_as_asked_may_be_pushed_with_a_lease() {
    let world = with_branches();
    let push = |before: &str, after: &str| {
        world.asks_to_run(&format!("{before} git push --force-with-lease --force-if-includes {after}"))
    };
    world.prompt("rebase cart on main and push it");
    push("", "origin cart").silent();
    push("git switch cart && git rebase main &&", "").silent();
    for target in [
        "",
        "origin main",
        "origin heads/main",
        "origin @",
        "-f origin cart",
        "--force-with-lease=cart:abc origin cart",
    ] {
        push("", target).denied("git gate");
    }
    world.asks_to_run("git fetch && git push --force-with-lease origin cart").denied("--force-if-includes");
    world.sandbox.git(&["switch", "-q", "cart"]);
    push("", "").silent();
    let beside_a_discard = format!("{:?}", push("git restore src &&", ""));
    assert!(
        beside_a_discard.contains("`git restore`") && !beside_a_discard.contains("overwrite"),
        "{beside_a_discard}"
    );
    for before in ["git switch main &&", "git switch - &&", "git rebase cart main &&"] {
        push(before, "").denied("git gate");
    }
    world.sandbox.git(&["-c", "sequence.editor=sed -i 1s/pick/edit/", "rebase", "-i", "HEAD~1"]);
    push("git rebase --continue &&", "").silent();
    world.sandbox.git(&["rebase", "--abort"]);
    for prompt in ["rebase it on main and force-push", "yes, force push it"] {
        world.prompt(prompt);
        push("", "").silent();
        world.asks_to_run("git push --force").denied("git gate");
    }
    for prompt in ["push it", "don't force-push it", "rebase it on main, and force-push if the tests pass"] {
        world.prompt(prompt);
        push("", "").denied("git gate");
    }
}

#[test]
fn a_request_outlasts_a_question_about_its_job() {
    for (closing, answer, expected) in [
        ("Should it keep empty parents?", "keep them by default", "branch commit push"),
        ("Should it keep empty parents?", "keep them, and don't push yet", ""),
        ("Should it keep empty parents?", "wait, let me look first", ""),
        ("Should it keep empty parents?", "Skip them.", "branch commit push"),
        ("Should it keep empty parents?", "never mind", ""),
        ("Should it keep empty parents?", "what does toolz do?", ""),
        ("Should I commit and push anyway?", "no", ""),
        ("Should I commit and push anyway?", "нет", ""),
        ("Should I commit and push anyway?", "the tests are in tests/", ""),
        ("It cannot be done.", "keep them by default", ""),
    ] {
        let world = World { host: "codex", ..World::new() };
        world.prompt("Add dissoc_in. Work on a feature branch and push it.");
        world.hook("Stop", json!({"last_assistant_message": closing}));
        world.prompt(answer);
        assert_eq!(allowed(&world), expected, "{answer}");
    }
}

#[test]
fn a_request_outlasts_only_one_question() {
    let world = World { host: "codex", ..World::new() };
    world.prompt("Fix the typo and commit.");
    for answer in ["the one in the title", "rename the cart"] {
        world.hook("Stop", json!({"last_assistant_message": "Anything else?"}));
        world.prompt(answer);
    }
    assert_eq!(allowed(&world), "");
}

#[test]
fn a_yes_to_a_merge_allows_its_steps() {
    let world = World::new();
    world.prompt("Is it ready?");
    world.hook("Stop", serde_json::json!({"last_assistant_message": "It is. Shall I merge it into main?"}));
    world.prompt("yes");
    world.asks_to_run("git switch main && git pull && git merge cart").silent();
}

#[test]
fn a_push_covers_the_commit_when_nothing_else_is_left_to_push() {
    let world = World { host: "codex", ..World::new() };
    world.sandbox.git(&["update-ref", "refs/remotes/origin/main", "HEAD"]);
    world.prompt("push it");
    assert_eq!(allowed(&world), "push");
    world.put("src/main.txt", "more\n");
    world.prompt("push it").tells_person("where needed a commit");
    assert_eq!(allowed(&world), "commit push");
    world.prompt("push it, but don't commit");
    assert_eq!(allowed(&world), "push");
}

#[test]
fn the_agent_may_bring_its_own_stash_back_in_a_later_turn_and_that_is_no_edit() {
    let world = World { host: "codex", ..World::new() };
    world.put("src/main.txt", "ok, and parked\n");
    world.prompt("stash it for now");
    world.shell("git stash -q").exits(0);
    world.stop();
    world.prompt("get my refactoring going again");
    world.asks_to_run("git stash").denied("git gate");
    world.shell("git stash pop -q").exits(0);
    // Beside a command of unknown effect, git alone no longer explains what has changed.
    world.asks_to_run("./gradlew test").silent();
    assert!(!world.claims_done().is_block());
    // Any stash that is left is the person's.
    world.asks_to_run("git stash pop").denied("git gate");
}

#[test]
fn a_commit_that_waits_for_the_checks_is_allowed_once_they_pass() {
    let world = World { host: "codex", ..World::new() };
    world.put(".gatewalk/config.toml", "[verify]\ncommands = ['grep -q ok src/main.txt']\n");
    world.prompt("fix it, and commit when green").tells_person("once Gatewalk's checks have passed");
    world.gatewalk(&["quick", "the fix"]).exits(0);
    world.edit("src/main.txt", "wrong\n");
    world.next().exits(1);
    world.asks_to_run("git commit -am Fix").denied("once the checks pass");
    world.edit("src/main.txt", "ok, fixed\n");
    world.next().exits(0).says("finish any git work");
    assert_eq!(allowed(&world), "commit");

    world.prompt("push it if the tests pass");
    world.asks_to_run("git push").denied("`gatewalk verify` if nothing is open");
    world.gatewalk(&["verify"]).exits(0);
    assert_eq!(allowed(&world), "push");
    world.claims_done();

    world.begin(&task(1, "src/a.txt"));
    world.prompt("go on, and commit when it works");
    world.edit("src/a.txt", "ok\n");
    world.gatewalk(&["verify"]).exits(0);
    assert_eq!(allowed(&world), "", "the change is not finished");
    world.prompt("go on");
    world.finish_task("src/a.txt").says("is done");
    assert_eq!(allowed(&world), "commit");
}

#[test]
fn a_yes_renews_the_whole_of_a_call_that_a_dialog_stopped() {
    let world = World::new();
    world.prompt("commit and push. merge the cart branch if Anna agrees");
    assert!(world.asks_to_run("git commit -am Cart && git merge cart && git push").question().is_some());
    world.hook("Stop", json!({"last_assistant_message": "Shall I merge cart?"}));
    world.prompt("yes obviously");
    world.asks_to_run("git commit -am Cart && git merge cart && git push").silent();

    world.prompt("commit it");
    world.asks_to_run("git commit -am Cart").silent();
    world.hook("Stop", json!({"last_assistant_message": "Shall I push?"}));
    world.prompt("yes");
    assert_eq!(allowed(&world), "push");
}

#[test]
fn a_push_or_a_merge_covers_the_commit_of_the_agents_latest_work() {
    let world = World { host: "codex", ..World::new() };
    world.put("src/main.txt", "ok, the person's\n");
    world.prompt("get it up to origin");
    assert_eq!(allowed(&world), "push");
    world.open_lane();
    world.edit("src/a.txt", "ok\n");
    world.next().exits(0);
    world.stop();
    world.prompt("get it up to origin");
    assert_eq!(allowed(&world), "commit push");
    world.prompt("ok get this into master");
    world.asks_to_run("git commit -am Fix").silent();
    world.prompt("merge master into this branch");
    world.asks_to_run("git commit -am Fix").denied("not clear");
}

#[test]
fn a_yes_keeps_the_steps_that_unknown_words_had_allowed() {
    let world = World { host: "codex", ..World::new() };
    world.prompt("Freshen my branch");
    world.hook("Stop", json!({"last_assistant_message": "Shall I commit it?"}));
    world.prompt("yes");
    world.asks_to_run("git stash && git switch main && git pull && git stash pop && git commit -am Fix").silent();
}

#[test]
fn a_push_that_is_asked_for_with_the_approval_covers_the_commit() {
    let world = World { host: "codex", ..World::new() };
    world.plan(&two_tasks());
    world.prompt("yep go for it, and push the branch when you are done");
    assert_eq!(allowed(&world), "commit push");
}

#[test]
fn a_commit_that_waits_for_green_may_follow_next_in_one_call() {
    let world = World { host: "codex", ..World::new() };
    world.prompt("fix it, and commit when green");
    world.asks_to_run("gatewalk next && git commit -am Fix").denied("once the checks pass");
    world.gatewalk(&["quick", "a fix"]).exits(0);
    world.asks_to_run("gatewalk next && git commit -am Fix; git status").silent();
    for line in [
        "gatewalk next; git commit -am Fix",
        "gatewalk next | tail && git commit -am Fix",
        "git commit -am Fix && gatewalk next",
    ] {
        world.asks_to_run(line).denied("once the checks pass");
    }
}

#[test]
fn a_commit_that_waits_for_green_may_follow_the_last_review_in_one_call() {
    let world = World { host: "codex", ..World::new() };
    let call = || world.asks_to_run("gatewalk next && git commit -am Cart");
    world.plan(&task(1, "src/a.txt"));
    world.next();
    world.stop();
    world.prompt("yes, and commit when it is green");
    world.edit("src/a.txt", "ok\n");
    world.next().says("add the git work that was asked for to that call");
    call().denied("once the checks pass");
    world.review("gw-reviewer", APPROVE);
    call().silent();
    world.generate("src/a.txt", "ok, and more\n");
    world.next().exits(1).says("no longer holds");
    call().denied("once the checks pass");
}

#[test]
fn a_stash_that_comes_back_after_a_snapshot_in_the_same_call_is_no_edit() {
    let world = World::new();
    world.put("src/main.txt", "ok, parked\n");
    world.sandbox.git(&["stash"]);
    world.prompt("bring the stash back and commit that");
    world.asks_to_run("gatewalk next && git stash pop && git commit -am Parked").silent();
    world.next().exits(0);
    world.sandbox.git(&["stash", "pop"]);
    world.sandbox.git(&["commit", "-qam", "Parked"]);
    world.claims_done().ends_well();
}

#[test]
fn a_word_in_a_plan_is_no_offer_of_git_work() {
    let world = World::new();
    world.plan(&two_tasks());
    world.prompt("Start a branch cart, and let jobs pause by tag. Tests and docs please.");
    world.next();
    world.hook("Stop", json!({"last_assistant_message": "Done when tags work. Say yes, or type /gw-approve."}));
    world.prompt("yes");
    assert!(!world.asks_to_run("git tag v1").0.is_null());
}
