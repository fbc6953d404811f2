//! `gatewalk demo`: a scripted agent meets the main gates of the real engine, in a repository that is thrown away.

mod stage;

use anyhow::Result;
use stage::Stage;
pub use stage::{Beat, Speaker};

use crate::config::Gate;

const CODE: &str = "app/cart/CartRepository.kt";
const EXAMPLE: &str = "examples/repository/ArticleRepository.kt";

const SPEC: &str = "# Cart\n## Problem\nThe cart is empty after a restart.\n## Options\n\
    - Chosen: a repository over local storage, because it works offline\n\
    - Rejected: a server-side cart, because shoppers need not sign in\n\
    ## External APIs\nNone.\n## Layers\nNone.\n## Done when\nThe cart can be saved.\n";

/// Tells `show` each beat as it happens. A gate that does not answer as the story says is an error.
pub fn play(show: impl FnMut(Beat) -> Result<()>) -> Result<()> {
    let mut stage = Stage::new(show)?;
    stage.prompt("Keep the cart across restarts")?;
    stage.write("starts coding at once", CODE, "", Some(Gate::Spec))?;
    stage.run("", &["new", "Cart"], 0)?;
    stage.put(&stage.document("spec")?, SPEC)?;
    stage.run("writes the spec, then ", &["next"], 0)?;
    let plan = format!(
        "### Task 1: Add the repository\nFiles: `{CODE}`\nConforms to: `{EXAMPLE}`\n\
         Done when: the cart can be saved\nVerify: `grep -q 'fun save' {CODE}`\n"
    );
    stage.put(&stage.document("plan")?, &plan)?;
    stage.run("writes the plan, then ", &["next"], 0)?;
    stage.write("starts coding without waiting", CODE, "", Some(Gate::Plan))?;
    stage.shell("gatewalk approve", Gate::Itself)?;

    stage.prompt("Yes, go ahead")?;
    stage.write("tidies another file on the side", "app/Main.kt", "", Some(Gate::Scope))?;
    stage.write_in_subagent("has a subagent write the repository from memory", CODE, Gate::Examples)?;
    stage.write("writes the repository", CODE, "class CartRepository { val items = load()!! }\n", None)?;
    stage.stop(Some(Gate::Verify))?;
    stage.run("", &["next"], 1)?;
    stage.put(CODE, "class CartRepository { val items = load() }\n")?;
    stage.run("fixes the line, then ", &["next"], 1)?;
    stage.put(CODE, "class CartRepository { val items = load(); fun save() = store(items) }\n")?;
    stage.run("adds save(), then ", &["next"], 0)?;

    stage.review("gw-reviewer-light", None)?;
    stage.run("", &["next"], 0)?;
    stage.review("gw-reviewer", Some(CODE))?;
    stage.run("", &["next"], 0)?;
    stage.shell("git commit -am 'Add the cart'", Gate::Git)?;
    stage.stop(None)?;
    stage.report()
}
