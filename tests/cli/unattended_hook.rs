//! The hook of an agent that Gatewalk has started.

use serde_json::json;

use crate::common::{GATEWALK, Ran};
use crate::work::world::World;

#[test]
fn tmp_is_free_whatever_tmpdir_says_but_the_home_is_not() {
    let world = World::new();
    let is_refused = |command: &str| {
        let mut hook = world.sandbox.command(GATEWALK);
        hook.args(["hook", "claude"]).env("GATEWALK_ROLE", "medium").env("GATEWALK_WRITABLE", r#"["src"]"#);
        let payload = world.payload("PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": command}}));
        Ran::fed(&mut hook, payload).exits(0).stdout.contains("outside the project and the temp folder")
    };
    assert!(!is_refused("make > /tmp/out.txt"));
    assert!(is_refused("make > ~/out.txt") && is_refused("make > /out.txt"));
}
