//! The grammar of git requests that share one shape, such as a merge or a tag: a verb, then an object of git's.

use super::action::{Action, PULL_REQUEST};
use super::assent::COURTESY;
use super::object::{after_branch_name, after_hash, after_identifier, after_pronoun, after_work};
use super::phrases::{Phrases, Words};
use super::request::{self, Fit, REMOTE};

const LAST_COMMIT: Phrases = Phrases(
    "the|that|this|my|your_commit the|that|my|your_last|previous|latest_commit last|previous_commit \
     the|my_last_*_commits коммит последний|прошлый|предыдущий|этот|тот_коммит",
);
/// What adds to the commit that was made last, wherever it stands in an order.
const SAME_COMMIT: Phrases = Phrases(
    "same_commit in|into|to_the_same_commit into|to_the|that_last|previous_commit into|to_that_commit \
     в_тот|этот_же_коммит в_последний|прошлый|предыдущий_коммит",
);

struct Grammar {
    /// Verbs that seldom mean anything else.
    own_verbs: Phrases,
    /// Verbs that are git's only with an object of git's.
    shared_verbs: Phrases,
    after_object: fn(Words<'_>) -> Option<Words<'_>>,
    /// Whether "it", or no object at all, may do for a shared verb.
    takes_pronoun: bool,
}

fn grammar(action: Action) -> Option<Grammar> {
    let of = |own, shared, after_object, takes_pronoun| {
        Some(Grammar { own_verbs: Phrases(own), shared_verbs: Phrases(shared), after_object, takes_pronoun })
    };
    match action {
        Action::Amend => {
            of("commit_--amend git_commit_--amend заамендь амендни сделай_amend|аменд", "amend", after_commit, true)
        }
        Action::Merge => of(
            "git_merge squash-merge squash_merge fast-forward",
            "merge сделай_мерж|мердж|merge мержни мерджни смержи смерджи смержь замержи замерджи замержь вмержи \
             вмерджи подмержи мержи мерджи смержить замержить слей влей",
            after_source,
            true,
        ),
        Action::Rebase => of(
            "rebase git_rebase continue|finish_the_rebase ребейзни ребейзнись заребейзь отребейзь поребейзь \
             перебазируй сделай|продолжи_ребейз|rebase",
            "",
            after_source,
            true,
        ),
        Action::Pull => of(
            "git_pull do_a_pull do_a_git_pull спулься спулль спуль запулль пулльни пульни сделай_пулл|пул|pull",
            "pull подтяни стяни",
            after_news,
            true,
        ),
        Action::CherryPick => of(
            "cherry-pick cherry_pick cherrypick git_cherry-pick черрипикни черипикни черри-пикни сделай_cherry-pick",
            "",
            after_commit,
            true,
        ),
        Action::Revert => {
            of("git_revert сделай_реверт|revert ревертни заревертни заревертируй", "revert откати", after_commit, false)
        }
        Action::Tag => of(
            "git_tag тегни затегай протегируй поставь|ставь|создай|сделай|повесь_тег create_tag \
             create|make|add_an_annotated_tag",
            "tag create|make|add_a_tag create|make|add_a_git_tag",
            after_version,
            true,
        ),
        Action::Stash => of(
            "git_stash unstash pop|apply_the|my_stash застешь застэшь застеши стешни спрячь|убери|положи_*_*_в_стеш \
             достань_из_стеша спрячь|убери|положи_в_стеш спрячь|убери|положи_*_в_стеш",
            "stash",
            after_work,
            true,
        ),
        Action::DeleteBranch => {
            of("", "delete remove drop kill nuke get_rid_of удали грохни снеси", after_finished_branch, false)
        }
        Action::Commit | Action::Branch | Action::Push | Action::PullRequest | Action::SkipPlanning => None,
    }
}

/// How well `words`, which start at the verb, ask for `action`, and what follows the part that is understood.
pub fn fit(action: Action, words: Words<'_>) -> Option<(Fit, Words<'_>)> {
    let Grammar { own_verbs, shared_verbs, after_object, takes_pronoun } = grammar(action)?;
    if (0..2).any(|at| words.get(at..).is_some_and(|noun| PULL_REQUEST.starts(noun))) {
        return None;
    }
    let own = own_verbs.strip(words);
    let object = COURTESY.skip(own.or_else(|| shared_verbs.strip(words))?);
    if let Some(rest) = after_object(object) {
        // "Cherry-pick 9f3c2ab onto this one" goes on with words that say nothing new.
        return Some((Fit::Strong, Phrases("onto|into_this_one here сюда").skip(rest)));
    }
    let rest = Phrases("back in").skip(after_work(object).or_else(|| after_pronoun(object)).unwrap_or(object));
    let is_one_thing = !Phrases("them these those both all их").is_in(object);
    let fit = match () {
        _ if own.is_none() && !takes_pronoun => return None,
        _ if request::after_place(rest).is_some() => Fit::Strong,
        _ if action == Action::Amend && Phrases("with").starts(rest) => Fit::Strong,
        _ if !request::skip_tail(rest).is_empty() => own.map(|_| Fit::Vague)?,
        _ if own.is_some() && words.len() > 1 => Fit::Strong,
        _ => is_one_thing.then_some(Fit::Weak)?,
    };
    Some((fit, rest))
}

/// Whether a clause is "delete it", which is about a branch only straight after a merge.
pub fn deletes_it(words: Words) -> bool {
    Phrases("delete|remove|drop|kill_it удали|снеси|грохни_ее")
        .strip(words)
        .is_some_and(|rest| request::skip_tail(rest).is_empty())
}

/// Whether a clause says that the work goes into the last commit, as in "add the test to the same commit".
pub fn amends(words: Words) -> bool {
    let adding = Phrases("add put fold include squash amend добавь докинь положи закинь включи допиши");
    let ends_so = (0..words.len()).any(|at| SAME_COMMIT.strip(&words[at..]).is_some_and(|rest| rest.len() <= 2));
    ends_so && (SAME_COMMIT.starts(words) || adding.starts(words))
}

fn after_commit(words: Words<'_>) -> Option<Words<'_>> {
    after_hash(Phrases("commit коммит сюда").skip(words))
        .or_else(|| Phrases("head").strip(words))
        .or_else(|| LAST_COMMIT.strip(words))
}

fn after_source(words: Words<'_>) -> Option<Words<'_>> {
    let name = Phrases("in").skip(words);
    after_branch_name(name).or_else(|| REMOTE.strip(name))
}

fn after_news(words: Words<'_>) -> Option<Words<'_>> {
    let news = Phrases(
        "--rebase --ff-only with_rebase first latest the_latest latest|the_changes the_latest_changes свежее \
         изменения последние|свежие_изменения",
    );
    news.strip(words).or_else(|| after_source(Phrases("latest the_latest свежий").skip(words)))
}

fn after_version(words: Words<'_>) -> Option<Words<'_>> {
    let named = Phrases("it this that the|this|that_commit|release head as").skip(words);
    let (name, rest) = named.split_first().unzip();
    let is_version = name.is_some_and(|name| {
        name.strip_prefix('v').unwrap_or(name).starts_with(|c: char| c.is_ascii_digit()) && name.contains(['v', '.'])
    });
    rest.filter(|_| is_version).or_else(|| Phrases("the|this|that_commit|release").strip(words))
}

/// "Remove the dead branch" is about code, so other words than these do not name a branch of git's.
fn after_finished_branch(words: Words<'_>) -> Option<Words<'_>> {
    let noun = Phrases("the this that my old local merged feature эту старую локальную").skip(words);
    let rest = Phrases("branch branches ветку ветки бранч").strip(after_identifier(noun).unwrap_or(noun))?;
    Some(Phrases("after").skip(after_identifier(rest).unwrap_or(rest)))
        .filter(|rest| request::skip_tail(rest).is_empty())
}
