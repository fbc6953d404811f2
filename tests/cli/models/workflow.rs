//! Models within a project: its conventions, its gates, its reviews and its specs.

use super::{PET, pets};
use crate::common::{GATEWALK, Ran};
use crate::work::world::{SPEC, World, task};

const ALL: [&str; 5] = ["models", "api.json", "--all", "--package", "pets"];

fn project(config: &str) -> World {
    let world = World::uncommitted("", "android");
    world.configure(&format!("[openapi]\nout = 'src/main/kotlin'\n{config}"));
    world.put("api.json", &pets().to_string());
    world.sandbox.commit_all("Start");
    world
}

fn as_agent(world: &World, env: &[(&str, &str)]) -> Ran {
    let shell = [("CLAUDECODE", "1"), ("CLAUDE_CODE_SESSION_ID", "one")];
    Ran::of(world.sandbox.command(GATEWALK).args(ALL).envs(shell).envs(env.to_vec()))
}

#[test]
fn the_config_wins_over_the_pack() {
    let world = project("package = 'app'\ndata_class = 'Ktor{name}'\nlayers = ['Data']");
    let manifest =
        |openapi: &str| format!("{{\"version\": \"1.0.0\", \"stack\": \"android\",\n\"openapi\": {openapi}}}");
    world.put("team/manifest.json", &manifest(r#"{"data_class": "{name}; class Evil"}"#));
    world.gatewalk(&["rules", "validate", "team"]).exits(1).says("manifest.json:2").says("is no class name");
    world.put("team/manifest.json", &manifest(r#"{"data_class": "Net{name}", "data_package": "{package}.net"}"#));
    world.put("team/rules/core.md", "Be brief.\n");
    world.gatewalk(&["rules", "use", "./team", "--yes"]).exits(0);
    let ran = world.gatewalk(&["models", "api.json", "--operation", "getPet"]).exits(0);
    ran.says("4 files created").says("create src/main/kotlin/app/net/KtorPet.kt");
    world.configure("[openapi]\nout = 'src/main/kotlin'\nshared_package = 'core'\nlayers = ['data']");
    let ran = world.gatewalk(&["models", "api.json", "--operation", "getOwner", "--package", "owners"]).exits(0);
    ran.says("Pet has moved from app to core").says("create src/main/kotlin/core/net/OpenEnumSerializer.kt");
    for (config, expected) in [
        ("layers = ['data', 'mappers']", "mappers without both"),
        ("data_class = '{name}'", "the same names"),
        ("types = { uuid = 'UUID' }", "config.toml:3"),
        ("out = '../other'", "outside the project"),
    ] {
        world.configure(&format!("[openapi]\n{config}"));
        world.gatewalk(&ALL).exits(1).says(expected);
    }
}

#[test]
fn an_agents_models_obey_the_gates_and_weigh_nothing_until_they_are_edited() {
    let world = project("[quick]\nmax_lines = 10");
    world.prompt("Add the models");
    as_agent(&world, &[]).exits(1).says("nothing was written").says("no change is open");
    world.gatewalk(&["quick", "models"]).exits(0);
    as_agent(&world, &[]).exits(0);
    world.next().exits(0).says("finished");
    world.generate(PET, &world.read(PET).replace("val age", "var age"));
    world.gatewalk(&["quick", "by hand"]);
    world.next().says("more than a quick fix");
}

#[test]
fn a_reviewer_neither_writes_nor_reads_them() {
    let mut world = project("[review]\ndeep_lines = 20");
    world.begin(&task(1, "src/a.txt"));
    as_agent(&world, &[]).exits(1).says("scope gate");
    world.gatewalk(&["widen", "src/main/kotlin/", "--why", "models"]).exits(0);
    as_agent(&world, &[]).exits(0);
    let owner = PET.replace("PetDto", "OwnerDto");
    world.edit(&owner, &world.read(&owner).replace("val pet", "var pet"));
    world.edit("src/a.txt", "ok\n");
    world.next().exits(0).says("start the `gw-reviewer` subagent");
    let package = world.read(&world.state_file("task-1-review.md"));
    assert!(
        package.contains("so they are left out") && package.contains("var pet") && !package.contains("val age"),
        "{package}"
    );
    world.agent = Some("gw-reviewer");
    world.asks_to_run("gatewalk models api.json --check").silent();
    world.asks_to_run("gatewalk models api.json").denied("roles gate");
}

#[test]
fn a_spec_cites_an_operation() {
    let world = project("");
    world.prompt("Show a pet");
    world.gatewalk(&["new", "Pet"]).exits(0);
    let cite = |lines: &str| {
        world.put(&world.document("spec"), &SPEC.replace("APIs\nNone.", &format!("APIs\n{lines}")));
        world.next()
    };
    cite("- `getPets` - openapi: api.json").exits(1).says("did you mean `getPet`?");
    cite("- `getPet` - openapi: nowhere.json").exits(1).says("from the project's root");
    cite("- `POST /pets` - openapi: `api.json`\n- GET /pets/{id} - openapi: api.json.").exits(0);
    world.in_phase("plan");
}
