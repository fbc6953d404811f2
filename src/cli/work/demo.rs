use std::time::Duration;

use anyhow::Result;
use gatewalk_sys::error::Exit;

use crate::cli::Cx;
use crate::demo::{self, Beat, Speaker};

/// On a terminal the story unfolds at a pace that the eye can follow.
const PAUSE: Duration = Duration::from_millis(350);

pub fn run(cx: &Cx) -> Result<Exit> {
    if cx.ui.json {
        let mut beats = Vec::new();
        demo::play(|beat| {
            beats.push(beat);
            Ok(())
        })?;
        return cx.ui.result(&beats, "").map(|()| Exit::Done);
    }
    cx.ui.print("A scripted, hurried agent in a throw-away repository. Every answer comes from the real gates.")?;
    demo::play(|beat| {
        if cx.ui.has_terminal() {
            std::thread::sleep(PAUSE);
        }
        cx.ui.print(render(&beat))
    })?;
    cx.ui
        .print("\nNothing was committed. To start in a repository of your own, run `gatewalk init`.")
        .map(|()| Exit::Done)
}

fn render(Beat { who, does, refused, answer }: &Beat) -> String {
    // The steps that follow tell the agent what the next beat shows anyway.
    let is_shown = |line: &&str| !line.is_empty() && (matches!(who, Speaker::Person) || !line.starts_with("Next:"));
    let lines = answer.lines().filter(is_shown).enumerate();
    let mark = |position| if *refused && position == 0 { "✗" } else { "│" };
    let lines: String = lines.map(|(position, line)| format!("\n  {} {line}", mark(position))).collect();
    format!("\nThe {who} {does}{lines}")
}
