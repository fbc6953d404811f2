//! Orders about git whose verb the grammar does not know, as in "replay my commits on top of api-v2".
//!
//! No list holds every verb, but git has few nouns. The noun says which local work the order may need. None of that work
//! loses or publishes anything, so the agent may choose among it.

use std::collections::BTreeSet;

use gatewalk_shell::GitKind::{self, Amend, Branch, CherryPick, DeleteBranch, Merge, Pull, Rebase, Revert, Stash, Tag};

use super::action::Action;
use super::clause::Clause;
use super::doubt::{self, CONDITION};
use super::phrases::{Phrases, Words};
use super::request::{Fit, LEAD, ON_NEW_BRANCH, PREDICATE};
use super::role::{NEGATION, Role};
use super::sentence::{Author, POINTING_BACK, Sentence};
use super::{assent, context, describing, reach};

struct Noun {
    /// Words that only git has.
    sure: Phrases,
    /// Words that have other senses too, and count beside a plain request of git.
    likely: Phrases,
    needs: &'static [GitKind],
}

const NOUNS: [Noun; 4] = [
    Noun {
        sure: Phrases(
            "this|that|my|our|your|his|her|their_branch my|our|your|his|her|their_*_branch new|fresh|own|separate|pr_branch \
             <side-branch> on_top_of_<trunk>|hers|his|theirs with|fresh|onto_<trunk> over_to_<trunk> pull_--rebase fast-forward \
             the_branch_we|i|you local|merged|old|stale|remote|experiment|spike_branches checkout_<name>|<version>|<number> \
             check_out_<name> check_out_pr|mr <name>_branches a_scratch|separate_branch переключись_на_<name> ветку веточку свежий_<trunk> в_новой|отдельной_ветке",
        ),
        likely: Phrases(
            "branch branches origin upstream the_remote <trunk> rebase the_merge their|his|her_changes ветк* бранч* \
             ориджин* ребейз* мерж его|ее|их_изменения",
        ),
        needs: &[Branch, Stash, Pull, Merge, Rebase, CherryPick, DeleteBranch],
    },
    Noun {
        sure: Phrases(
            "<hash> my|your|her|his|those|these|both|wip|<amount>_commits three|four|five|six|seven|eight|nine|ten_commits \
             the_last|two_*_commits the_<name>_commits reorder_the_commits that|last|previous|top|same|release_commit the_commit_that|with|message to|from|into_the_commit \
             последний|прошлый|предыдущий|тот_коммит последнем|прошлом|предыдущем_коммите коммит_с|про коммиты \
             сообщение_коммита черри-пиком черрипиком",
        ),
        likely: Phrases("the|this_commit amend a_revert cherry-pick the_history историю"),
        needs: &[Amend, CherryPick, Revert, Rebase],
    },
    Noun {
        sure: Phrases(
            "git_stash my_stash my_.._edit|edits_back park|shelve_my|these_.._edit|edits|changes \
             uncommitted_.._aside",
        ),
        likely: Phrases("stash stashed unstash shelve park aside on_hold стеш* стэш* застеш* застэш* отложи отвлекись"),
        needs: &[Stash, Branch],
    },
    Noun {
        sure: Phrases(
            "annotated|lightweight|аннотированный_tag|тег <version>_tag tag_head tag|тег*_.._<version> cut|ставь|поставь|повесь_<version> \
             <version>_on|to_head|<trunk>|<hash> <version>_on_the_.._commit",
        ),
        likely: Phrases("tag тег тегом"),
        needs: &[Tag],
    },
];

/// Words that name one kind of local work, and hardly anything else.
const NAMES: [(Phrases, GitKind); 5] = [
    (Phrases("amend_it|to|with --amend аменд амендом"), Amend),
    (
        Phrases(
            "--rebase rebase_--* restack squash_those|these|them_.._into_one autosquash fixups squash_down|merge squash-merge ребейз ребейзом засквошь фиксапы",
        ),
        Rebase,
    ),
    (Phrases("cherry-pick_it|them|those|both черрипикни черри-пикни"), CherryPick),
    (Phrases("a_.._revert that_reverts_<number>|<hash>|it"), Revert),
    (Phrases("пуллом пулом_--*"), Pull),
];

/// Verbs that look at things or edit files, so that git's noun only says where.
const OTHER_WORK: Phrases = Phrases(
    "have|take_a_look review explain describe summarise summarize show tell list compare diff look see find check read search count stay \
     investigate debug verify test run rerun build deploy benchmark document write draft translate add implement fix \
     update change rename remove delete replace refactor print log display mention note handle support set_up \
     объясни опиши расскажи покажи сравни посмотри глянь загляни найди проверь прочитай разберись запусти прогони собери напиши \
     допиши добавь реализуй исправь поправь почини обнови измени переименуй убери удали замени выведи выводи переведи придумай",
);
/// No order starts with these.
const SUBJECT: Phrases = Phrases(
    "i i'm i've i'd we we're we've you he she they it it's that that's this these those there there's here the a an my \
     our your his her their some someone somebody everyone everything nothing all both each on in at for from with to of \
     by since because as like which who what <branch>",
);
/// A prompt with one of these may ask for a text about git.
const TEXT: Phrases =
    Phrases("section entry page guide docs contributing how_to edit_the_script release_notes раздел* инструкци*");

/// The local git work that the person's unread orders leave to the agent. `read` is what was plainly asked for.
pub fn leave_open(sentences: &[Sentence], read: &[Action]) -> BTreeSet<GitKind> {
    let is_about_something_else = |clause: &Clause| {
        describing::introduces_program(clause.body())
            || context::tells_a_story(clause)
            || describing::gives_a_task(&clause.words)
            || clause.role == Role::Retraction
            || doubt::CALLING_OFF.is_in(&clause.words)
            || (read.is_empty() && TEXT.is_in(&clause.words))
    };
    if sentences.iter().flat_map(|sentence| &sentence.clauses).any(is_about_something_else) {
        return BTreeSet::new();
    }
    let (mut open, mut earlier, mut is_in_order) = (BTreeSet::new(), Vec::new(), false);
    for clause in sentences.iter().filter(|it| is_plain(it)).flat_map(|sentence| &sentence.clauses) {
        let is_read = read.iter().any(|action| clause.fit(*action).is_some());
        // In "land the scan and cli branches" the order's object goes on after the "and".
        is_in_order =
            (is_order(clause) && !is_read) || (is_in_order && clause.is_joined() && clause.role == Role::Unknown);
        if NEGATION.is_in(&clause.words) || doubt::puts_off(&clause.words) || clause.role == Role::Myself {
            continue;
        }
        open.extend((clause.fit(Action::Branch) == Some(Fit::Strong)).then_some(Branch));
        if is_in_order || is_order(clause) || is_fragment(clause) {
            open.extend(NAMES.iter().filter(|(name, _)| name.is_in(&clause.words)).map(|(_, kind)| *kind));
            if !is_read {
                open.extend(needs(clause, !read.is_empty()));
            }
            // In "seven commits is silly, make it one" the order points back at its noun.
            if !is_read && is_order(clause) && Phrases("it them those их").is_in(&clause.words) {
                open.extend(earlier.iter().copied());
            }
        }
        earlier.extend(by_noun(&clause.words, false).filter(|_| !Phrases("commit_messages").is_in(&clause.words)));
    }
    open.retain(|kind| !Action::KINDS.iter().any(|(action, it)| it == kind && read.contains(action)));
    for (action, kind) in Action::KINDS {
        let is_held_back = |sentence: &Sentence| match is_plain(sentence) {
            true => sentence.clauses.iter().any(|clause| clause.denies(action) && clause.forbids(action)),
            false => sentence.clauses.iter().any(|it| it.fit(action).is_some() || action.mentions().is_in(&it.words)),
        };
        if sentences.iter().any(is_held_back) {
            open.remove(&kind);
        }
    }
    open
}

/// Whether the person wrote it, and it neither asks nor waits for anything.
fn is_plain(sentence: &Sentence) -> bool {
    let waits = |clause: &Clause| {
        let is_on_conflict = Phrases("if_.._conflict|conflicts если_.._конфликт*").starts(&clause.words);
        let opens = doubt::opens_condition(clause) && !Phrases("before перед").starts(clause.body());
        !is_on_conflict && opens
    };
    (sentence.author == Author::Person || POINTING_BACK.starts(&sentence.words))
        && !reach::is_asking(sentence)
        && !reach::opens_a_question(sentence)
        && !sentence.clauses.iter().any(waits)
}

fn is_order(clause: &Clause) -> bool {
    let words = assent::skip_with(LEAD, &clause.words);
    let has_other_sense = Action::git().any(|action| action.other_senses().is_in(words));
    let is_other_work = OTHER_WORK.starts(words)
        && !Phrases("check_out add_.._to|on_the|that_commit remove|delete_.._branches удали_.._ветки").starts(words)
        && clause.role != Role::Request;
    (matches!(clause.role, Role::Order | Role::Request) || (clause.role == Role::Unknown && starts_with_a_verb(words)))
        && !is_other_work
        && !has_other_sense
        && !NEGATION.is_in(words)
        && !PREDICATE.is_in(words)
        && !CONDITION.starts(words)
}

/// Whether it only names what is wanted, as in "annotated tag for 3.1.0".
fn is_fragment(clause: &Clause) -> bool {
    let words = clause.body();
    let is_named = |noun: &Noun| {
        noun.sure.starts(words) && !Phrases("this that my your our his her their <hash> <side-branch>").starts(words)
    };
    clause.role == Role::Unknown
        && (NOUNS[3..].iter().any(is_named) || NAMES.iter().any(|(name, _)| name.starts(words)))
        && !PREDICATE.is_in(words)
        && !Phrases("already уже").is_in(words)
}

fn by_noun(words: Words, is_beside_git: bool) -> impl Iterator<Item = GitKind> {
    let is_named = move |noun: &&Noun| noun.sure.is_in(words) || (is_beside_git && noun.likely.is_in(words));
    // Nothing has to be brought up to date or deleted for a branch that does not exist yet.
    let is_new = (0..words.len()).any(|at| ON_NEW_BRANCH.starts(&words[at..]));
    let fits = move |kind: &GitKind| !is_new || ![Pull, Merge, Rebase, DeleteBranch].contains(kind);
    NOUNS.iter().filter(is_named).flat_map(|noun| noun.needs).copied().filter(fits)
}

fn starts_with_a_verb(words: Words) -> bool {
    let Some(first) = words.first().filter(|word| word.chars().all(|c| c.is_alphabetic() || c == '-')) else {
        return false;
    };
    let ends_in = |endings: &[&str], word: &str| endings.iter().any(|ending| word.ends_with(ending));
    if !first.is_ascii() {
        let imperative = ["ни", "ди", "си", "ри", "чи", "ай", "ей", "уй", "нь", "вь", "ись"];
        return first.chars().count() > 4 && ends_in(&imperative, first);
    }
    // In "Anna pushed" and "CI needs" the second word is the verb.
    let is_subject =
        words.get(1).is_some_and(|next| ends_in(&["ed", "s"], next) && !Phrases("this us its his").starts(&words[1..]));
    !SUBJECT.starts(words)
        && (Phrases("squash").starts(words) || (!ends_in(&["ed", "ing", "s", "ly"], first) && !is_subject))
}

fn needs(clause: &Clause, is_beside_git: bool) -> Vec<GitKind> {
    let least = if is_beside_git { Fit::Doubtful } else { Fit::Strong };
    let by_verb = Action::KINDS.into_iter().filter(|(action, _)| clause.fit(*action) >= Some(least));
    let squashes = (is_beside_git && Phrases("squash схлопни").covers(&clause.words)).then_some(Rebase);
    let is_local = |kind: &GitKind| NOUNS.iter().any(|noun| noun.needs.contains(kind));
    by_noun(&clause.words, is_beside_git)
        .chain(by_verb.map(|(_, kind)| kind).filter(is_local))
        .chain(squashes)
        .collect()
}
