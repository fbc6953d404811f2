//! Pull requests and tickets, against the stand-ins.

use super::*;
use crate::forge::stand_in::{Answer, FORGES, Service, StandIn};

fn config(forge: &StandIn, jira: &StandIn) -> String {
    let kind = format!("{:?}", forge.service).to_lowercase();
    format!(
        "[ship]\nbatch = 1\nforge = '{kind}'\nrepository = '{}'\n[ship.jira]\nurl = '{}'\nproject = 'SHOP'\n",
        forge.remote(),
        jira.url
    )
}

#[test]
fn each_branch_gets_one_pull_request_with_its_own_evidence() {
    for service in FORGES {
        let (world, forge, jira) = (finished(2), StandIn::start(service), StandIn::start(Service::JiraCloud));
        world.configure(&config(&forge, &jira));
        let args = ["ship", "--yes", "--json", "--pr", "--new-ticket"];
        world.gatewalk(&args).exits(1).says(&format!("token for {}", forge.url));
        assert_eq!(heads(&world, ".git"), [""; 0]);

        let ship =
            || Ran::of(world.sandbox.command(GATEWALK).args(args).envs(forge.env()).envs(jira.env())).exits(0).json();
        let outcome = ship();
        assert!(name(&outcome, 1).starts_with("gatewalk/SHOP-1-cart-2-"), "{outcome}");
        assert_eq!(outcome["branches"][1]["pull_request"], forge.pull_url(2));
        std::fs::remove_file(world.root.join(".gatewalk/state/ship.json")).unwrap();
        assert_eq!(ship()["branches"][1]["pull_request"], forge.pull_url(2));

        let pulls = forge.state().pulls.clone();
        assert_eq!((pulls.len(), jira.state().issues.len(), heads(&world, "../remote.git").len()), (2, 1, 2));
        assert_eq!(
            [&pulls[1].head, &pulls[1].base, &pulls[1].title],
            [name(&outcome, 1), "main", "SHOP-1 Cart (task 2)"]
        );
        let body = &pulls[1].body;
        assert!(
            body.contains(
                "### Task 2: Write src/2.txt\n\n- Files: `src/2.txt`\n- Check: `grep -q ok 'src/2.txt'`, exit 0"
            ),
            "{body}"
        );
        assert!(
            body.contains("holds 1 of 2 tasks") && body.contains(": approve") && !body.contains("Task 1"),
            "{body}"
        );
    }
}

#[test]
fn fresh_clones_go_on_after_a_failure_and_duplicate_nothing() {
    let (world, forge, jira) = (project(), StandIn::start(Service::Github), StandIn::start(Service::JiraDataCenter));
    world.plan(&plan(2));
    run(&world, HONEST, &["--patch-out", "../patches"]).exits(0);
    let ship_in = |clone: &str| {
        let machine = Machine::new(&world, clone);
        world.sandbox.write(machine.root.join(".gatewalk/config.toml"), config(&forge, &jira));
        Ran::of(
            machine
                .command(&["ship", "--yes", "--from", "../patches", "--pr", "--new-ticket"])
                .envs(forge.env())
                .envs(jira.env()),
        )
    };
    // Three searches go well, and the fourth, for the pull request of the branch just pushed, does not.
    forge.state().scripted.extend([200, 200, 200, 401].map(|status| Answer::new(status, json!([]))));
    ship_in("first").exits(1).says("pushed");
    let pushed = heads(&world, "../remote.git");
    assert_eq!((forge.state().pulls.len(), pushed.len()), (1, 2));

    for clone in ["second", "third"] {
        ship_in(clone).exits(0).says(&forge.pull_url(2));
        assert_eq!((forge.state().pulls.len(), jira.state().issues.len()), (2, 1));
        assert_eq!(heads(&world, "../remote.git"), pushed);
    }
    remote(&world, &["branch", "-D", pushed[0].split(' ').next().unwrap()]);
    ship_in("fourth").exits(0).says("closed");
    assert_eq!((forge.state().pulls.len(), heads(&world, "../remote.git").len()), (2, 1));
}
