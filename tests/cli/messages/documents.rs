//! `next` from the first command to the approval, with every fault of a spec and of a plan.

use super::project::{add_libraries, project};
use super::transcript::Transcript;
use crate::work::world::{SPEC, task, two_tasks};

const FAULTY_SPEC: &str = "# Cart
## Options
A file or a server.
## External APIs
- `a.One`
- `a.Two` - docs: the manual
- `a.Three` - artifact: room
## Layers
- data
- data - Conforms to: `examples/Stor.kt`
- data - Conforms to: `src/main.txt`
- data - Conforms to: `nothing/like/it`
- data - Conforms to (project precedent): `src/gone.txt`
- data - Shape per user: TBD
## Done when
It is kept.
```
";

const WRONG_EVIDENCE: &str = "- `Client.send` - artifact: org.acme:http:1.0
- `Client.sendAll` - artifact: org.acme:http:2.0
- `Parser.parse` - artifact: org.acme:http:2.0
- `acme.http.Client.call` - source: https://example.com/Client.java
- `Cart.total` - source: README.md
- `Basket.total` - source: src/Cart.kt
- `Cart.total` - source: src/Cart.kt
- `far.Away` - artifact: net.far:away:1";

const FAULTY_PLAN: &str = "### Task 1:
### Task 2: Fields
Files: `../outside.txt`, `.gatewalk/config.toml`, `src/{a`
Files: the cart screen
Done when: it works
Kind: easy
After: soon
Verify: `make` or `ninja`
Verify: Look at it
Verify: `make \u{1b}[2K`
Verify: `make | tail`
Verify: `make && git commit -am done`
### Task 3: In a layer with an example
Files: `src/data/Cart.kt`
Done when: it works
Verify: `make`
After: 4, 9
### Task 4: In a layer with none
Files: `src/ui/Cart.kt`
Done when: it works
Verify: `make`
After: 3
### Task 2: A number again
Files: `src/a.txt`
Done when: it works
Verify: `make`
## Step five
Files: `src/b.txt`
Verify: `make`
\u{1b}[32mPasted from a terminal
<!--
";

#[test]
fn spec() {
    let (world, said) = (project("generic"), Transcript::default());
    add_libraries(&world);
    world.put("src/Cart.kt", "class Cart\n");
    said.next("Nothing is open", &world);
    world.prompt("The cart is lost");
    said.command("A bug is opened", &world, "new Crash --bug");
    said.next("The bug's spec is still the skeleton", &world);
    let bug = "## Symptom\nIt stops.\n## Expected\nIt goes on.\n## Observed\nIt stops.\n## Root cause\nA bug.\n\
        ## External APIs\nNone.\n## Layers\nNone.\n## Done when\nIt goes on.\n";
    world.put(&world.document("spec"), bug);
    said.next("The bug's spec rests on nothing", &world);
    world.gatewalk(&["drop"]).exits(0);

    said.command("A feature is opened", &world, "new Cart");
    let spec = world.document("spec");
    said.next("The feature's spec is still the skeleton", &world);
    world.put(&spec, FAULTY_SPEC);
    said.next("The spec has every other fault", &world);
    let apis = "- `a.Upsert` - docs: https://example.com/upsert\n- `Store.save` - source: src/Gone.kt";
    world.put(&spec, &SPEC.replacen("None.", apis, 1));
    said.next("The cited evidence was never opened", &world);
    world.put(&spec, &SPEC.replacen("None.", WRONG_EVIDENCE, 1));
    said.next("The cited evidence says something else", &world);
    world.put(&spec, SPEC);
    world.generate("src/early.txt", "x\n");
    said.next("A script wrote a file before the spec passed", &world);
    world.gatewalk(&["restore", "src/early.txt"]).exits(0);
    said.next("The spec passes", &world);
    world.put(&spec, &SPEC.replacen("None.", apis, 1));
    world.put(&world.document("plan"), &two_tasks());
    said.next("Unopened evidence is added to a spec that has passed", &world);
    world.gatewalk(&["drop"]).exits(0);

    let rejected = ["memory", "add", "--kind", "rejected", "--title", "Store baskets on the backend"];
    world.gatewalk(&rejected).exits(0);
    for (situation, title) in [
        ("The chosen option was rejected before", "Basket"),
        ("The same, in a conversation that has had that note", "Bag"),
    ] {
        world.gatewalk(&["new", title]).exits(0);
        world.put(&world.document("spec"), &SPEC.replace("a file", "store baskets on the backend"));
        said.next(situation, &world);
        world.gatewalk(&["drop"]).exits(0);
    }
    said.assert_snapshot("spec", &world);
}

#[test]
fn plan() {
    let (world, said) = (project("generic"), Transcript::default());
    world.prompt("Keep the cart");
    world.gatewalk(&["new", "Cart"]).exits(0);
    world.put(&world.document("spec"), SPEC);
    world.next().exits(0);
    let plan = world.document("plan");
    said.file("The plan's skeleton", &world, &plan);
    said.next("The plan is still the skeleton", &world);
    for (situation, text) in [
        ("The plan has no task", "Just do it.\n".into()),
        ("The plan has too many tasks", "### Task 1: More\n".repeat(2001)),
        ("A task's files are blank", task(1, "src/a.txt").replace("Files: `src/a.txt`", "Files: ` `")),
        ("The plan has every other fault", FAULTY_PLAN.into()),
    ] {
        world.put(&plan, &text);
        said.next(situation, &world);
    }
    world.put(&plan, &(two_tasks() + &task(3, "src/d.txt")));
    said.next("A plan of three tasks passes", &world);
    world.put(&plan, &two_tasks());
    world.generate("src/early.txt", "x\n");
    said.next("A script wrote a file before the approval", &world);
    said.hook("The person says that it is theirs", world.prompt("That file is mine"));
    said.next("The plan passes", &world);
    said.next("The agent asks again before the approval", &world);
    world.types("gw-approve", "");
    world.edit("src/a.txt", "ok\n");
    world.next().exits(0);
    world.put(&plan, &(two_tasks() + &task(3, "src/c.txt")));
    said.hook("A write after the approved plan was edited", world.asks_to_write("src/b.txt"));
    said.next("The approved plan was edited", &world);
    said.assert_snapshot("plan", &world);
}
