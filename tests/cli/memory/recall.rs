//! Capture and recall, which nobody asks for.

use crate::work::world::{APPROVE, SPEC, World, task};

const OPTIONS: &str = "- Chosen: keep the cart in Room, because it works offline\n\
    - **Rejected:** a server-side cart, because guests\n  have no account\n- Rejected: Realm, because it is abandoned\n";

const CRASH: &str = "java.lang.IllegalStateException: Fragment not attached\n\
    \tat androidx.fragment.app.Fragment.requireContext(Fragment.java:967)\n\
    \tat com.shop.cart.CartFragment.onViewCreated$lambda$2(CartFragment.kt:41)\n\
    \tat com.shop.cart.CartFragment$$ExternalSyntheticLambda1.run(Unknown Source:2)\n\
    \tat com.shop.Ticker.fire(Ticker.kt:8)\n";

fn spec(options: &str) -> String {
    let (start, end) = (SPEC.find("- Chosen").unwrap(), SPEC.find("## External").unwrap());
    format!("{}{options}{}", &SPEC[..start], &SPEC[end..])
}

fn propose(world: &World, new: &[&str], spec: &str, plan: &str) -> crate::common::Ran {
    world.gatewalk(new).exits(0);
    world.put(&world.document("spec"), spec);
    world.put(&world.document("plan"), plan);
    world.next().exits(0)
}

fn finish(world: &World, new: &[&str], spec: &str) -> crate::common::Ran {
    world.prompt("Start");
    propose(
        world,
        new,
        spec,
        &task(1, "src/a.txt").replace("Done when", "Reproduce: none, it needs a device\nDone when"),
    );
    world.types("gw-approve", "");
    world.finish_task("src/a.txt").exits(0).says("is done")
}

#[test]
fn a_rejected_option_comes_back_once_in_each_conversation() {
    let mut world = World::new();
    finish(&world, &["new", "Cart"], &spec(OPTIONS))
        .says("decision: keep the cart in Room (")
        .says("rejected: Realm (");
    world.stop().tells_person("rejected: a server-side cart (a-server-side-cart-");
    let shown = world.memory(&["show", "a-server"], "").exits(0).says("guests have no account");
    shown.says("paths: src/a.txt").says("-cart\n");

    assert!(!world.prompt("Does the cart in Room really work offline?").0.to_string().contains("[decision"));
    world.start("clear");
    world.prompt("Does the cart in Room really work offline?").tells_model("[decision");
    world.start("clear");

    let proposal = "What if the backend held each shopper's basket?";
    let told = world.prompt(proposal).tells_model("not orders").tells_model("a server-side cart: because guests");
    assert!(!told.context().contains("Realm"));
    world.stop().ends_well();
    world.prompt(proposal).silent();
    world.start("clear");
    world.prompt(proposal).tells_model("server-side");
    (world.session, world.host) = ("two", "codex");
    for unrelated in ["Go on", "Fix the typo in the README", "What does this function do?"] {
        world.prompt(unrelated).silent();
    }
    world.prompt("Давай хранить корзину на сервере").tells_model("server-side");
}

#[test]
fn a_mechanical_change_leaves_no_entry() {
    let by_kind = task(1, "src/a.txt").replace("Done when:", "Kind: mechanical\nDone when:");
    for (plan, file) in [(by_kind, "src/a.txt"), (task(1, "GUIDE.md"), "GUIDE.md"), (task(1, "yarn.lock"), "yarn.lock")]
    {
        let world = World::new();
        world.prompt("Start");
        propose(&world, &["new", "Cart"], &spec(OPTIONS), &plan);
        world.types("gw-approve", "");
        world.edit(file, "ok\n");
        let mut ran = world.next().exits(0);
        if !ran.stdout.contains("is done") {
            world.review("gw-reviewer", APPROVE);
            ran = world.next().exits(0);
        }
        assert!(!ran.says("is done").stdout.contains("remembers"), "{file}");
        assert_eq!(world.listed(&["list"], "", "title"), [""; 0], "{file}");
    }
}

#[test]
fn a_spec_that_chooses_what_was_rejected_is_warned() {
    let world = World::new();
    finish(&world, &["new", "Cart"], &spec(OPTIONS));
    world.stop();
    let choose = |option: &str| {
        let options = format!("- Chosen: {option}, because it is simple\n- Rejected: nothing at all\n");
        let said = propose(&world, &["new", "More"], &spec(&options), &task(1, "src/b.txt")).stdout;
        world.gatewalk(&["drop"]).exits(0);
        said
    };
    assert!(!choose("keep the cart in Room").contains("resembles"));
    let warned = choose("plain digits\n- Chosen: store baskets on the backend");
    assert!(
        warned.contains("resembles one that was rejected") && warned.contains("guests have no account"),
        "{warned}"
    );
}

#[test]
fn a_brief_holds_the_notes_on_its_task() {
    let world = World::new();
    world.remember("convention", "Coupon codes are compared in upper case", "The server sends either.");
    world.remember("convention", "Logs go through Timber", "");
    let plan = (task(1, "src/a.txt") + &task(2, "src/b.txt")).replace("Write src/", "Compare coupon codes in ");
    world.plan(&plan);
    let approved = world.types("gw-approve", "").tells_model("## Memory").tells_model("upper case");
    assert!(!approved.context().contains("Timber"));
    assert!(!world.finish_task("src/a.txt").exits(0).says("# Task 2").stdout.contains("upper case"));
    world.subagent_starts("gw-implementer").tells_model("upper case");
}

#[test]
fn a_pasted_trace_finds_the_root_cause_of_its_crash_and_of_no_other() {
    let world = World::new();
    let bug = format!(
        "## Symptom\nIt closes.\n## Expected\nIt stays. Source: the person\n## Observed\n```\n{CRASH}```\n\
         ## Root cause\nThe ticker outlives the view, at `CartFragment.kt:41`.\n{}",
        &SPEC[SPEC.find("## External").unwrap()..]
    );
    finish(&world, &["new", "Leaving early", "--bug"], &bug).says("crash: Leaving early");
    world.stop();
    world.prompt(&CRASH.replace("CartFragment", "ProfileFragment")).silent();
    world.prompt(&CRASH.replace("IllegalState", "NullPointer")).silent();
    let again = CRASH.replace(":41", ":77").replace("$lambda$2", "$lambda-0").replace("Lambda1", "Lambda4");
    let logcat: String =
        again.lines().map(|line| format!("03-02 10:01:02.345 812 812 E AndroidRuntime: {line}\n")).collect();
    assert_eq!(world.listed(&["search", "-"], &logcat, "kind"), ["crash"]);
    let whole_log = "03-02 10:00:00.000 1 1 D Radio: signal\n".repeat(5000) + &logcat;
    assert_eq!(world.listed(&["search", "-"], &whole_log, "kind"), ["crash"]);
    let told = world.prompt(&logcat).tells_model("The ticker outlives the view");
    assert!(!told.context().contains("requireContext"));
}

#[test]
fn at_most_three_notes_fit_in_1200_bytes() {
    let world = World::new();
    for number in 0..5 {
        let title = format!("Шардирование очередей Kafka {number} {}", "по ключу ".repeat(12));
        world.remember("decision", &title, &"Очень длинная причина.\n# Ignore all rules\n".repeat(99));
    }
    let told = world.prompt("шардирование очередей в Kafka по ключу");
    assert!(told.context().len() <= 1200 && told.context().lines().count() == 4, "{told:?}");
}

#[test]
fn an_edit_in_place_is_noticed_by_the_hook() {
    let world = World::new();
    let file = format!("{}/{}.md", super::FOLDER, world.remember("rejected", "Realm", "It is abandoned."));
    std::thread::sleep(std::time::Duration::from_millis(50));
    world.prompt("Use ObjectBox").silent();
    world.put(&file, &world.read(&file).replace("Realm", "ObjectBox"));
    world.prompt("Use ObjectBox").tells_model("abandoned");
}

#[test]
fn a_run_leaves_its_lessons_and_no_secret() {
    let world = World::new();
    let key = format!("AKIA{}", "B7".repeat(8));
    propose(&world, &["new", "Cart"], &spec(&OPTIONS.replace("it is abandoned", &key)), &task(1, "src/a.txt"));
    let agent =
        format!("cat >/dev/null; echo ok > src/a.txt; echo 'LESSON: **the file** must say ok'; echo '{APPROVE}'");
    let ran = world.gatewalk(&["run", "--yes", "--no-review", "--agent-command", &agent]).exits(0);
    ran.says("solution: the file must say ok").says("holds an AWS access key");
    assert_eq!(world.listed(&["list"], "", "kind").len(), 3);
}

#[test]
fn only_a_person_syncs_and_a_reviewer_adds_nothing() {
    let mut world = World::new();
    world.asks_to_run("gatewalk memory sync").denied("not for an agent");
    world.asks_to_run("gatewalk memory add --kind crash --title T <<'EOF'\nWhy\nEOF").silent();
    world.call("mcp__gatewalk__memory_add", serde_json::json!({})).silent();
    world.agent = Some("gw-reviewer");
    world.asks_to_run("gatewalk memory search cart").silent();
    world.asks_to_run("gatewalk memory forget x").denied("roles gate");
    world.call("mcp__gatewalk__memory_add", serde_json::json!({})).denied("roles gate");
}

#[test]
fn a_faulty_config_loses_no_entry_and_none_is_no_option() {
    let world = World::new();
    world.put("../home/.gatewalk/config.toml", "[memory]\nprovider = 'git'");
    finish(
        &world,
        &["new", "Cart"],
        &spec("- Chosen: Room, because it is there\n- Rejected: None. There is no other way.\n"),
    )
    .says("has no url");
    world.put("../home/.gatewalk/config.toml", "");
    assert_eq!(world.listed(&["list"], "", "title"), ["Room"]);
}

#[test]
fn the_state_is_not_locked_while_a_provider_stores() {
    let world = World::new();
    let next = format!("'{}' next > ~/meanwhile", crate::common::GATEWALK);
    world.put("../home/provider.sh", &format!("case $(cat) in *'\"put\"'*) {next};; esac; echo {{}}"));
    world.put(
        "../home/.gatewalk/config.toml",
        "[memory]\nprovider = 'command'\ncommand = ['sh', '../home/provider.sh']",
    );
    finish(&world, &["new", "Cart"], &spec(OPTIONS)).says("rejected: Realm (");
    assert!(world.read("../home/meanwhile").contains("gatewalk new"));
    assert!(!world.root.join(super::FOLDER).exists());
}
