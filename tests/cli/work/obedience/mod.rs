//! Doing what the last message said never meets a refusal, in seeded random histories.

mod player;
mod reading;

use std::collections::{BTreeMap, BTreeSet};

use self::player::{PLANNED, Player};
use self::reading::Act;
use super::world::World;

const HISTORIES: u32 = 18;
const MOVES: usize = 10;
/// After a move, at most so many messages in a row are obeyed.
const FOLLOW_UPS: usize = 4;

const STARTS: [&str; 6] =
    ["next", "quick 'a typo'", "new Cart --bug", "new Cart --bug --short", "new Cart --short", "new Cart"];
const FILES: [&str; 5] = [PLANNED[0], PLANNED[1], "src/stray.txt", "src/other.txt", "src/auth/token.txt"];
const COMMANDS: [&str; 6] =
    ["switch", "drop", "quick 'a typo'", "new Cart --short", "verify", "next --unchanged 'it holds'"];
const PROMPTS: [&str; 5] = ["Go on", "What is left?", "yes", "/gw-approve", "/gw-quick tidy up"];
/// A rewording, a change of terms, and a fault.
const PLAN_EDITS: [(&str, &str); 3] =
    [("Write it", "Do write it"), ("Done when: it", "Done when: it surely"), ("Verify:", "Try:")];

/// The histories have to take this many different ways, and these acts among them, to be worth playing.
const MIN_WAYS: usize = 25;
const MUST_MEET: [&str; 14] = [
    "gatewalk quick",
    "gatewalk new",
    "gatewalk pause",
    "gatewalk restore",
    "gatewalk widen",
    "gatewalk switch",
    "gw-implementer",
    "gw-reviewer-deep",
    "/gw-approve",
    "/gw-waive verify WHY",
    "Assent",
    "FixCheck",
    "FixFindings",
    "WriteAgain",
];

#[derive(Default)]
struct Record {
    /// The ways that were taken, each by what its acts are.
    taken: BTreeSet<Vec<String>>,
    /// Each refused way with its refusal, and the shortest history that led there.
    refused: BTreeMap<String, String>,
}

impl Record {
    /// Obeys up to `count` messages in a row. An eager agent takes the first way out of each.
    fn obey(&mut self, player: &mut Player, count: usize, is_eager: bool) {
        for _ in 0..count {
            let message = player.message.clone();
            let steps = reading::steps(&message);
            if steps.is_empty() {
                assert!(!message.contains("Refused by Gatewalk"), "no step is named:\n{}", player.transcript);
                return;
            }
            let ways: Vec<_> = match steps.into_iter().map(reading::ways).collect::<Result<Vec<_>, _>>() {
                Ok(ways) => ways.concat(),
                Err(why) => return self.fail(why, player),
            };
            let way = if is_eager { ways[0].clone() } else { player.pick(&ways) };
            player.transcript += &format!("(obeying: {way:?})\n");
            let kinds: Vec<_> = way.iter().filter(|act| **act != Act::Nothing).map(kind).collect();
            if let Err(why) = player.follow(&way) {
                return self.fail(format!("{kinds:?} met: {why}"), player);
            }
            self.taken.insert(kinds);
        }
    }

    fn fail(&mut self, fault: String, player: &Player) {
        let shortest = self.refused.entry(fault).or_insert_with(|| player.transcript.clone());
        if player.transcript.len() < shortest.len() {
            shortest.clone_from(&player.transcript);
        }
    }
}

/// An act without its paths and names.
fn kind(act: &Act) -> String {
    match act {
        Act::Run(command) => command.split(' ').take(2).collect::<Vec<_>>().join(" "),
        Act::Type(name) | Act::Start(name) => name.clone(),
        Act::FillIn(_) => "FillIn".into(),
        _ => format!("{act:?}"),
    }
}

/// Does something that nobody asked for, so a refusal is no fault here.
fn make_a_move(player: &mut Player) {
    let file = player.pick(&FILES);
    let content = match player.roll(0..4) {
        0 => player.lines(90),
        1 => player.lines(1) + "BROKEN\n",
        _ => player.lines(1),
    };
    let _ = match player.roll(0..13) {
        0..3 => player.write(file, &content),
        3..5 => {
            player.be_in_turn();
            player.world.generate(file, &content);
            player.record(&format!("a script writes {} lines to {file}", content.lines().count()), "");
            Ok(())
        }
        5 => {
            let (from, to) = player.pick(&PLAN_EDITS);
            player.edit_plan(from, to)
        }
        6..8 => {
            let command = player.pick(&COMMANDS);
            player.run(&format!("gatewalk {command}"))
        }
        // Enough rounds of findings to block a task.
        8 => (0..player.roll(1..4)).try_for_each(|_| player.review_as("gw-reviewer-deep", false)),
        9 => {
            player.insist_on_stopping();
            let prompt = player.pick(&PROMPTS);
            player.say(prompt)
        }
        10 => {
            player.insist_on_stopping();
            player.world.put(file, &content);
            player.record(&format!("the person writes {} lines to {file}", content.lines().count()), "");
            player.say("I changed something")
        }
        11 => {
            let parked = player.world.status()["parked"][0].as_str().unwrap_or_default().to_owned();
            player.run(format!("gatewalk switch {parked}").trim_end())
        }
        _ => player.stop(),
    };
    if reading::steps(&player.message).is_empty() {
        let _ = if player.roll(0..3) == 0 { player.stop() } else { player.run("gatewalk next") };
    }
}

#[test]
fn doing_what_the_last_message_said_meets_no_refusal() {
    let histories = std::env::var("PROPTEST_CASES").map_or(HISTORIES, |more| more.parse().unwrap());
    let mut record = Record::default();
    for (seed, start) in (0..histories).zip(STARTS.iter().cycle()) {
        let world = World::new();
        // This check names the broken file, as a compiler would.
        world.put(".gatewalk/config.toml", &world.read(".gatewalk/config.toml").replace("grep -rq", "grep -r"));
        let mut player = Player::new(world, seed);
        player.run(&format!("gatewalk {start}")).unwrap();
        let lead = if start.contains("new") { player.roll(0..7) } else { 0 };
        record.obey(&mut player, lead, !start.contains("--bug"));
        for _ in 0..MOVES {
            make_a_move(&mut player);
            let count = player.roll(1..FOLLOW_UPS + 1);
            record.obey(&mut player, count, false);
        }
    }
    let met: BTreeSet<_> = record.taken.iter().flatten().map(String::as_str).collect();
    let missed = Vec::from_iter(MUST_MEET.into_iter().filter(|act| !met.contains(act)));
    assert!(missed.is_empty() && record.taken.len() >= MIN_WAYS, "{missed:?} are not among {:#?}", record.taken);
    let faults: String = record.refused.iter().map(|(fault, history)| format!("\n=== {fault}\n{history}")).collect();
    assert!(faults.is_empty(), "{faults}");
}
