//! Reads the ways out that a message offers, from its text alone.

use std::sync::LazyLock;

use regex::Regex;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Act {
    Run(String),
    /// The person types a command.
    Type(String),
    Start(String),
    FillIn(String),
    Assent,
    AskForMoreRounds,
    ChangePlan,
    DoTask,
    Edit,
    EndTurn,
    FixCheck,
    FixFaults,
    FixFindings,
    FixOwnCheck,
    StartReviewerAgain,
    WriteAgain,
    /// The words ask for nothing that Gatewalk would see.
    Nothing,
}

pub type Way = Vec<Act>;

/// A step is the rest of the line that one of these is in.
const LEADS: [&str; 4] = ["Next: ", "hint: ", "is about it: ", ". Go on with "];
/// A sentence that opens so offers another way, and any other goes on with the ways before it.
const NEW_WAYS: [&str; 6] = ["if ", "or, ", "otherwise ", "for ", "to ", "so does "];
/// This sentence names a command without asking for it.
const REMARK: &str = "It says more than yes";
/// The middle items of lists, whose "or" comes only before the last.
const LISTED: [&str; 3] = [", park it", ", have the plan", ", a changed plan"];

const PHRASES: [(&str, Act); 27] = [
    ("say yes", Act::Assent),
    ("ask for more rounds", Act::AskForMoreRounds),
    ("have the plan changed", Act::ChangePlan),
    ("a changed plan", Act::ChangePlan),
    ("do task", Act::DoTask),
    ("make the edit", Act::Edit),
    ("finish the edit", Act::Edit),
    ("find the cause", Act::Edit),
    ("end the turn", Act::EndTurn),
    ("stop, ", Act::EndTurn),
    ("tell the person", Act::EndTurn),
    ("ask the person what", Act::EndTurn),
    ("fix the cause", Act::FixCheck),
    ("fix them all", Act::FixFaults),
    ("fix those that hold", Act::FixFindings),
    ("fix what this work has broken", Act::FixOwnCheck),
    ("start the reviewer again", Act::StartReviewerAgain),
    ("write again", Act::WriteAgain),
    ("show the person", Act::Nothing),
    ("finish any git work", Act::Nothing),
    ("no task follows", Act::Nothing),
    ("are never undone", Act::Nothing),
    ("answer it or edit the plan", Act::Nothing),
    ("do without it", Act::Nothing),
    ("leave that file", Act::Nothing),
    ("say in your report", Act::Nothing),
    ("ask the agent to fix", Act::Nothing),
];

fn pattern(source: &str) -> Regex {
    Regex::new(source).unwrap()
}

static CONDITION: LazyLock<Regex> = LazyLock::new(|| pattern("^(Or, )?[Ii]f [^,]*(, or [^,]*)?, "));
static ASIDE: LazyLock<Regex> = LazyLock::new(|| pattern(r" \([^)]*\)"));
static OR: LazyLock<Regex> = LazyLock::new(|| pattern("[,;] or | or, |; if not, |; for a larger one, "));
static NAMED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"`([^`]+)`|(?:[Ff]ill in|finish|[Ww]rite the plan at) (\.gatewalk/\S+\.md)"));

pub fn steps(message: &str) -> Vec<&str> {
    message.lines().filter_map(|line| LEADS.iter().find_map(|lead| Some(line.split_once(lead)?.1))).collect()
}

/// Fails on any part of the step that it cannot read.
pub fn ways(step: &str) -> Result<Vec<Way>, String> {
    let step = LISTED.iter().fold(ASIDE.replace_all(step, "").replace("` or `", "`, or `"), |step, item| {
        step.replace(item, &item.replacen(", ", ", or ", 1))
    });
    let (mut ways, mut open, mut command) = (Vec::new(), vec![Way::new()], String::new());
    for sentence in step.split(". ").filter(|sentence| !sentence.starts_with(REMARK)) {
        if NEW_WAYS.iter().any(|opening| sentence.to_lowercase().starts_with(opening)) {
            ways.extend(std::mem::replace(&mut open, vec![Way::new()]).into_iter().filter(|way| !way.is_empty()));
        }
        let sentence = CONDITION.replace(sentence, "");
        let choices = OR.split(&sentence).map(|clause| acts(clause, &mut command)).collect::<Result<Vec<_>, _>>()?;
        open = open.iter().flat_map(|way| choices.iter().map(|choice| [&way[..], choice].concat())).collect();
    }
    Ok([ways, open].concat())
}

/// `command` is the last one that the step has named, to which a bare flag belongs.
fn acts(clause: &str, command: &mut String) -> Result<Way, String> {
    let lower = clause.to_lowercase();
    let mut found: Vec<_> = PHRASES.iter().filter_map(|(words, act)| Some((lower.find(words)?, act.clone()))).collect();
    for named in NAMED.captures_iter(clause) {
        let act = match named.get(1).map(|code| code.as_str()) {
            None => Act::FillIn(named[2].into()),
            Some(code) if code.starts_with("gatewalk ") => {
                *command = code.into();
                Act::Run(code.into())
            }
            Some(flag) if flag.starts_with("--") => {
                found.retain(|(_, act)| *act != Act::Run(command.clone()));
                Act::Run(format!("{command} {flag}"))
            }
            Some(code) if code.starts_with('/') => Act::Type(code.into()),
            Some(code) if code.starts_with("gw-") => Act::Start(code.into()),
            Some(code) => return Err(format!("`{code}` is nothing to run, type or start")),
        };
        found.push((named.get(0).unwrap().start(), act));
    }
    found.sort();
    if found.is_empty() {
        return Err(format!("\"{clause}\" is not understood"));
    }
    Ok(found.into_iter().map(|(_, act)| act).collect())
}

#[test]
fn a_step_is_read_into_its_ways_or_not_at_all() {
    let run = |command: &str| Act::Run(format!("gatewalk {command}"));
    let step = "do task 1, or start the `gw-implementer` subagent. Then run `gatewalk next`. \
                If that is too much, run `gatewalk pause WHY` and ask for `/gw-quick JOB`.";
    let expected = vec![
        vec![Act::DoTask, run("next")],
        vec![Act::Start("gw-implementer".into()), run("next")],
        vec![run("pause WHY"), Act::Type("/gw-quick JOB".into())],
    ];
    assert_eq!(ways(step), Ok(expected));
    assert!(ways("Run `gatewalk next`. Then think it over.").is_err());
    assert!(ways("Run `make`.").is_err());
}
