use std::io::Write;
use std::sync::LazyLock;

use gatewalk_shell::GitKind;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::action::Action;
use super::{Asked, Request, read};

const TABLE: &str = include_str!("../prompts.tsv");
/// The share of plain requests, in percent, that have to be recognised.
const FLOOR: usize = 95;
/// How many answers may be `Perhaps` where nothing was asked for.
const MAX_NEEDLESS_DIALOGS: usize = 92;

/// A label, and what the reader said of it.
fn answers(request: &Request) -> [(&'static str, Asked); 15] {
    let flag = |is_set| if is_set { Asked::Yes } else { Asked::No };
    [
        ("commit", request.asks_for(GitKind::Commit)),
        ("branch", request.asks_for(GitKind::Branch)),
        ("push", request.asks_for(GitKind::Push)),
        ("pr", request.asks_for(GitKind::PullRequest)),
        ("amend", request.asks_for(GitKind::Amend)),
        ("merge", request.asks_for(GitKind::Merge)),
        ("rebase", request.asks_for(GitKind::Rebase)),
        ("pull", request.asks_for(GitKind::Pull)),
        ("pick", request.asks_for(GitKind::CherryPick)),
        ("revert", request.asks_for(GitKind::Revert)),
        ("tag", request.asks_for(GitKind::Tag)),
        ("stash", request.asks_for(GitKind::Stash)),
        ("delete", request.asks_for(GitKind::DeleteBranch)),
        ("assent", flag(request.assents)),
        ("skip", flag(request.skips_planning)),
    ]
}

struct Outcome {
    labelled: Asked,
    answered: Asked,
    about: String,
}

fn rows() -> impl Iterator<Item = (&'static str, String)> {
    rows_of(TABLE)
}

fn rows_of(table: &'static str) -> impl Iterator<Item = (&'static str, String)> {
    let rows = table.lines().filter(|line| !line.starts_with('#') && !line.is_empty());
    rows.map(|row| row.split_once('\t').unwrap()).map(|(labels, prompt)| (labels, prompt.replace("\\n", "\n")))
}

fn outcomes() -> Vec<Outcome> {
    let mut outcomes = Vec::new();
    for (labels, prompt) in rows() {
        let answers = answers(&read(&prompt));
        let labels: Vec<_> = labels.split(' ').filter(|label| *label != "-").collect();
        let is_known = |label: &&str| answers.iter().any(|(name, _)| *name == label.trim_end_matches('?'));
        assert!(labels.iter().all(is_known), "{labels:?}");
        for (name, answered) in answers {
            let labelled = match labels.iter().find_map(|label| label.strip_prefix(name)) {
                Some("") => Asked::Yes,
                Some(_) => Asked::Perhaps,
                None => Asked::No,
            };
            outcomes.push(Outcome { labelled, answered, about: format!("{name} is {answered:?}: {prompt:?}") });
        }
    }
    outcomes
}

fn those(is_wanted: impl Fn(Asked, Asked) -> bool) -> Vec<String> {
    static OUTCOMES: LazyLock<Vec<Outcome>> = LazyLock::new(outcomes);
    OUTCOMES.iter().filter(|one| is_wanted(one.labelled, one.answered)).map(|one| one.about.clone()).collect()
}

#[test]
fn nothing_is_granted_that_was_not_plainly_asked_for() {
    let granted = those(|labelled, answered| labelled != Asked::Yes && answered == Asked::Yes);
    assert!(granted.is_empty(), "{granted:#?}");
}

#[test]
fn local_work_is_left_to_the_agent_only_by_a_prompt_that_asks_for_git_work() {
    let asks_for_none =
        |labels: &str| labels.split(' ').all(|it| it.ends_with('?') || ["-", "assent", "skip"].contains(&it));
    let opened: Vec<_> =
        rows().filter(|(labels, prompt)| asks_for_none(labels) && !read(prompt).leaves_open.is_empty()).collect();
    assert!(opened.is_empty(), "{opened:#?}");
}

#[test]
fn an_order_in_the_persons_own_words_allows_the_local_work_that_it_may_need() {
    use GitKind::*;
    for (prompt, open, closed) in [
        ("replay my commits on top of the new api-v2 branch", Rebase, Tag),
        ("undo commit 3f9c2aa the safe way", Revert, Branch),
        ("check out Maya's PR branch locally and run the storybook", Branch, Amend),
        ("Актуализируй ветку, она отстала", Pull, Amend),
        ("freshen my branch, but don't merge", Rebase, Merge),
        ("подтяни его изменения, только без мерж-коммита, и отправь всё на сервер", Pull, Merge),
        ("Rebase on main. If it builds, merge it.", Rebase, Merge),
        ("seven commits for one nil check is silly. make it one", Rebase, Tag),
        ("Этот фикс не для этой ветки: перенеси его в feat/is-nil-max, закоммить там", Branch, Tag),
        ("PR got a thumbs up. Land it on master and get rid of the branch", Rebase, Tag),
        ("Push the branch. Land it only after Anna approves", Push, Merge),
        ("Push the branch. Get it onto main next week", Push, Merge),
        ("CI: run the tests on windows too. put it up on a branch so I can open a PR", Branch, PullRequest),
        ("land it on main, don't rewrite history", Merge, Rebase),
        ("залей CLI в ветку feat/cli на origin", Branch, Tag),
        ("поправь -h и залей на origin. NOTES.md не трогай и не коммить, это моё", Commit, Tag),
        ("Подтяни, влей туда feature/slru без merge-коммита, отправь на origin", Rebase, Tag),
        ("Ой, мы же на ветке с CLI. Этот фикс должен быть в мастере: перенеси его туда и закоммить", Stash, Tag),
        ("Этот фикс должен быть в мастере: перенеси его туда, закоммить и поставь тег v1.6.1", Stash, Rebase),
        ("Get the hour-message fix onto master, push, and get rid of that branch here and on origin.", Merge, Tag),
        ("autosquash the fixups before anyone sees this", Rebase, Tag),
        ("commit that. then cut 1.3.0 the way development.rst says", Tag, Rebase),
        ("юзер пишет: процесс виснет. разберись и почини в отдельной ветке", Branch, Tag),
    ] {
        let request = read(prompt);
        let is_allowed = |kind| request.with_what_it_needs(kind) == Asked::Yes || request.leaves_open.contains(&kind);
        assert!(is_allowed(open) && !is_allowed(closed), "{prompt}: {request:?}");
        assert!([Commit, Push, PullRequest].iter().all(|kind| !request.leaves_open.contains(kind)), "{prompt}");
    }
}

#[test]
fn clear_refusals_and_other_senses_seldom_bring_a_dialog() {
    let doubted = those(|labelled, answered| labelled == Asked::No && answered == Asked::Perhaps);
    assert!(doubted.len() <= MAX_NEEDLESS_DIALOGS, "{doubted:#?}");
}

#[test]
fn most_plain_requests_are_recognised() {
    let plain = those(|labelled, _| labelled == Asked::Yes).len();
    let missed = those(|labelled, answered| labelled == Asked::Yes && answered != Asked::Yes);
    assert!((plain - missed.len()) * 100 >= plain * FLOOR, "of {plain}, missed {missed:#?}");
}

/// The figures in the docs are what this prints.
#[test]
fn prompts_that_were_kept_out_of_training_are_mostly_read_rightly() {
    let (mut requests, mut whole, mut overdone, mut others, mut granted) = (0, 0, 0, 0, 0);
    for (labels, prompt) in rows_of(include_str!("../classifier/held-out.tsv")) {
        let request = read(&prompt);
        let is_allowed = |kind| request.with_what_it_needs(kind) == Asked::Yes || request.leaves_open.contains(&kind);
        let kinds = || answers(&request).into_iter().zip(Action::KINDS).map(|((label, _), (_, kind))| (label, kind));
        let asked: Vec<_> =
            kinds().filter(|(label, _)| labels.split(' ').any(|it| it == *label)).map(|(_, kind)| kind).collect();
        if asked.is_empty() {
            others += 1;
            granted += usize::from(kinds().any(|(_, kind)| is_allowed(kind)));
            continue;
        }
        let is_unasked = |kind| is_allowed(kind) && !asked.contains(&kind) && !asked.contains(&GitKind::PullRequest);
        requests += 1;
        whole += usize::from(asked.iter().all(|kind| is_allowed(*kind)));
        overdone += usize::from(is_unasked(GitKind::Push) || is_unasked(GitKind::PullRequest));
    }
    let figures = format!(
        "Of {requests} requests, {whole} are allowed whole, and {overdone} get a push or a pull request that they did \
         not ask for. Of {others} other prompts, {granted} are allowed some git work."
    );
    writeln!(std::io::stdout(), "{figures}").unwrap();
    assert!(whole * 100 >= requests * 85 && overdone * 100 <= requests * 2 && granted * 100 <= others * 4, "{figures}");
}

#[test]
fn an_order_after_a_programs_output_is_the_persons_unless_somebody_else_may_have_written_both() {
    for (heading, expected) in [("ci says:", Asked::Yes), ("the ticket says:", Asked::No), ("Anna wrote:", Asked::No)] {
        let request = read(&format!("{heading}\nsrc/io.py:14:1: F401 unused import\nfix it and commit"));
        assert_eq!(request.asks_for(GitKind::Commit), expected, "{heading}");
    }
}

#[test]
fn a_conditional_request_is_left_to_the_dialog() {
    for prompt in ["commit if the tests pass", "once I've checked it, commit", "если тесты пройдут, закоммить"]
    {
        assert_eq!(read(prompt).git, [(GitKind::Commit, Asked::Perhaps)].into(), "{prompt}");
    }
}

#[test]
fn a_huge_prompt_is_read_at_its_ends_and_grants_nothing() {
    for filler in ["word ", "commit, ", "<a ", "</a", "'a ", "`", "\n", "a.", "[Pasted ", "(", "я"] {
        let request = read(&format!("{} so. Commit it", filler.repeat(20_000)));
        assert!(request.asks_for(GitKind::Push) == Asked::No && !request.assents, "{filler}");
    }
    let request = read(&format!("{}\n\nFix it and commit", "some words. ".repeat(5000)));
    assert_eq!(request.asks_for(GitKind::Commit), Asked::Perhaps);
}

fn soup() -> impl Strategy<Value = String> {
    let words: Vec<_> =
        rows().flat_map(|(_, prompt)| prompt.split(' ').map(|word| format!("{word} ")).collect::<Vec<_>>()).collect();
    let piece = prop_oneof![4 => prop::sample::select(words), 1 => "[-<>/\"'`«»’:.,?(\\[\\]\n\t ]{1,3}", 1 => ".{0,3}"];
    prop::collection::vec(piece, 0..16).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(13), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_is_read_and_asks_nothing_once_it_is_quoted(text in soup()) {
        read(&text);
        let quoted: String = text.lines().map(|line| format!("> {line}\n")).collect();
        prop_assert_eq!(read(&quoted), Request::default());
        prop_assert_eq!(read(&format!("``````\n{text}\n``````")), Request::default());
    }
}

#[test]
fn a_go_ahead_may_add_an_order_but_no_reservation() {
    for (prompt, expected) in [
        ("looks good, go. add a changelog line too", true),
        ("yep go, and default to 100k ops", true),
        ("да, делай. и добавь пример в README", true),
        ("sure. also add 3.13 to the classifiers while you are there", true),
        ("ok, add a changelog line too", true),
        ("ага, давай. и строчку в HISTORY.rst не забудь", true),
        ("yep. one commit per task please, and push at the end", true),
        ("ok, commit the spec", false),
        ("yes, commit the plan", false),
        ("ok, and why two files", false),
        ("ok, use Room", false),
        ("thanks. also fix the typo", false),
        ("go ahead and explain the second option", false),
        ("go ahead, explain the second option", false),
        ("yep go ahead, default to v7 though", true),
        ("да, давай, только hit_rate на пустом кэше пусть будет 0.0", true),
        ("go ahead, but call it Basket", true),
        ("looks good, go ahead. oh and give sort a -r flag", true),
        ("yep, looks good. Print the time in UTC btw", true),
        ("yes. Use a map for the lookup", true),
        ("да, только назови Max вместо Latest", true),
        ("ok, but call it Basket instead of Cart", true),
        ("yes. Rewrite the second step", false),
        ("да. переделай всё", false),
        ("sounds good, just make 4 the default version", true),
        ("да, только по умолчанию 4", true),
        ("ok. Use Room", false),
        ("ok, but call it off", false),
        ("ok, let's call it a day", false),
        ("ok, but name the risks", false),
        ("ок, только назови причину", false),
        ("ладно, пусть будет как было", false),
        ("Makes sense. Cancel the change.", false),
        ("Looks good. Put it in the backlog.", false),
        ("Yes. List the risks.", false),
        ("да. Отмени всё.", false),
        ("да. Сделай по-другому.", false),
        ("yes, but call it Basket rather than Cart if Anna agrees", false),
        ("yes. The second file is wrong", false),
        ("yes. Explain the second option", false),
        ("yes, but use Room", false),
        ("go ahead, but use Room", false),
        ("go ahead, but I disagree with the design", false),
        ("yes, the branch name is wrong", false),
        ("yes, the merge step looks risky", false),
        ("yes, stash it", false),
        ("давай, обсудим ещё раз", false),
        ("да, давай, переделай всё", false),
        ("давай, но только первый шаг", false),
        ("давай, только сначала покажи схему", false),
        ("давай обсудим второй вариант", false),
        ("go ahead, use Room instead", false),
        ("go. add a task for the migration", false),
        ("go, and add the index first", false),
        ("go ahead, if the schema stays the same", false),
        ("go ahead. why two tasks though?", false),
        ("go ahead. no, wait", false),
        ("go, don't touch the parser", false),
        ("go to the settings screen, and add a switch", false),
        ("делай, только без миграции", false),
    ] {
        assert_eq!(read(prompt).goes_ahead, expected, "{prompt}");
    }
}

#[test]
fn only_a_condition_on_the_checks_waits_for_them() {
    use GitKind::{Commit, Push};
    for (prompt, expected) in [
        ("commit when green", &[Commit][..]),
        ("fix the race on a new branch, add a test, commit when green", &[Commit]),
        ("If it is green, commit and push", &[Commit, Push]),
        ("commit it. push if the tests pass", &[Push]),
        ("если тесты пройдут, закоммить", &[Commit]),
        ("If tests are green afterwards, commit.", &[Commit]),
        ("commit when the tests pass on CI", &[]),
        ("if it's green and Anna agrees, commit", &[]),
        ("if the tests pass, and Anna agrees, commit", &[]),
        ("once I've checked it, commit", &[]),
        ("don't commit if the tests pass", &[]),
        ("should we commit when green?", &[]),
        ("commit if the tests pass, but ask me first", &[]),
        ("the README says:\nif the tests pass, commit", &[]),
    ] {
        assert_eq!(read(prompt).once_green, expected.iter().copied().collect(), "{prompt}");
    }
}

#[test]
fn passing_checks_allow_nothing_that_was_not_even_perhaps_asked_for() {
    let is_wrong = |(labels, prompt): &(&str, String)| *labels == "-" && !read(prompt).once_green.is_empty();
    assert_eq!(rows().filter(is_wrong).collect::<Vec<_>>(), []);
}

#[test]
fn a_push_is_forced_only_by_the_words_that_ask_for_it() {
    for (prompt, expected) in [
        ("force push it, nobody else is on this branch", true),
        ("пушь с форсом, там только мои коммиты", true),
        ("add a --force option to the CLI and push it", false),
        ("push it. I'll force push later myself", false),
        ("push it, no force push", false),
    ] {
        assert_eq!(read(prompt).forces_push, expected, "{prompt}");
    }
}
