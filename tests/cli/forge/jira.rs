//! `ship --new-ticket`, when Jira refuses.

use super::stand_in::{Service, StandIn, TOKEN};
use crate::common::{GATEWALK, Ran};
use crate::work::world::{World, task};

#[test]
fn jira_gets_only_its_own_token_and_its_limits_are_kept() {
    for service in [Service::JiraCloud, Service::JiraDataCenter] {
        let (world, jira, other) = (World::new(), StandIn::start(service), StandIn::start(service));
        world.plan(&task(1, "src/1.txt"));
        world.gatewalk(&["run", "--no-review", "--agent-command", "echo ok > src/1.txt"]).exits(0);
        world.configure(&format!("[ship.jira]\nurl = '{}'\nproject = 'SHOP'\n", jira.url));
        let ship = |env: &[(&str, &str)]| {
            let mut command = world.sandbox.command(GATEWALK);
            let ran = Ran::of(command.args(["ship", "--yes", "--new-ticket"]).envs(jira.env()).envs(env.to_vec()));
            assert!([TOKEN, "stale-secret"].iter().all(|secret| !format!("{ran:?}").contains(secret)), "{ran:?}");
            ran
        };
        // The project's config names the site, and so cannot be what earns it the token.
        ship(&[("JIRA_URL", &other.url)]).exits(1).says("a token goes only to its own host");
        assert_eq!(jira.state().requests.len() + other.state().requests.len(), 0);

        ship(&[("JIRA_API_TOKEN", "stale-secret")]).exits(1).says("answered 401").says("JIRA_API_TOKEN is wrong");
        jira.limit_rate(3600);
        ship(&[]).exits(1).says("answered 429").says("lifts in 60 min");
        assert_eq!(world.sandbox.git(&["branch", "--list", "gatewalk/*"]), "");

        jira.limit_rate(1);
        ship(&[("JIRA_URL", &jira.url)]).exits(0).says("SHOP-1");
        assert_eq!(jira.state().issues.len(), 1);
        Ran::of(world.sandbox.command("grep").args(["-r", TOKEN]).arg(&world.sandbox.base)).exits(1);
    }
}
