//! The grammar of git requests that share one shape, such as a merge or a tag: a verb, then an object of git's.

use super::action::{Action, PULL_REQUEST};
use super::assent::COURTESY;
use super::object::{OBJECT, after_branch_name, after_hash, after_identifier, after_pronoun, after_work};
use super::phrases::{Phrases, Words};
use super::request::{self, Fit, REMOTE};

const LAST_COMMIT: Phrases = Phrases(
    "the|that|this|my|your_commit the|that|my|your_last|previous|latest_commit last|previous_commit \
     the|my_last_*_commits коммит последний|прошлый|предыдущий|этот|тот_коммит",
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
        Action::Amend => of(
            "commit_--amend git_commit_--amend same_commit in|into_the_same_commit заамендь амендни сделай_amend|аменд",
            "amend reword",
            after_commit,
            true,
        ),
        Action::Merge => of(
            "git_merge complete|finish_the_merge squash-merge squash_merge",
            "merge fast-forward_<trunk> сделай_мерж|мердж|merge мержни мерджни смержи смерджи смержь замержи замерджи замержь вмержи \
             вмерджи подмержи мержи мерджи мержим смержить замержить слей влей",
            after_source,
            true,
        ),
        Action::Rebase => of(
            "rebase interactive_rebase git_rebase continue|finish_the_rebase ребейзн* заребейзь* отребейзь* поребейзь* \
             перебазируй* сделай|продолжи_ребейз|rebase",
            "",
            after_source,
            true,
        ),
        Action::Pull => of(
            "git_pull do_a_pull do_a_git_pull спулься спулль спуль запулль пулльни пульни сделай_пулл|пул|pull \
             сделай_git_pull",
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
            "git_tag тегни тегай тегать тегаем затегай протегируй поставь|ставь|создай|сделай|повесь_тег тег_поставь|повесь|создай create_tag \
             create|make|add_an_annotated|git_tag",
            "tag тег create|make|add_a_tag create|make|add_a_git_tag",
            after_version,
            true,
        ),
        Action::Stash => of(
            "git_stash unstash pop|apply_the|my_stash застешь застэшь застеши стешни спрячь|убери|положи_*_*_в_стеш \
             достань_из_стеша достань_стеш достань_последний_стеш спрячь|убери|положи_в_стеш \
             спрячь|убери|положи_*_в_стеш",
            "stash",
            after_work,
            true,
        ),
        Action::DeleteBranch => of(
            "",
            "delete remove drop kill nuke get_rid_of clean_up prune почисти удали грохни снеси",
            after_finished_branch,
            false,
        ),
        Action::Commit | Action::Branch | Action::Push | Action::PullRequest | Action::SkipPlanning => None,
    }
}

/// How well `words`, which start at the verb, ask for `action`, and what follows the part that is understood.
pub fn fit(action: Action, words: Words<'_>) -> Option<(Fit, Words<'_>)> {
    let Grammar { own_verbs, shared_verbs, after_object, takes_pronoun } = grammar(action)?;
    if PULL_REQUEST.starts(words)
        || Phrases("pull_down_pr|mr").starts(words)
        || (PULL_REQUEST.starts(words.get(1..)?) && Phrases("сделай").starts(words))
    {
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
        _ if holds_a_git_thing(action, object) => return Some((Fit::Strong, &[])),
        _ if own.is_none() && !takes_pronoun => return None,
        _ if request::after_place(rest).is_some() => Fit::Strong,
        _ if action == Action::Rebase && Phrases("onto|on_it|that").starts(rest) => return Some((Fit::Strong, &[])),
        _ if action == Action::Amend && Phrases("with").starts(rest) => Fit::Strong,
        _ if action == Action::Stash && Phrases("for_now for_a_sec|moment|second under_the_name").starts(rest) => {
            return Some((Fit::Strong, &[]));
        }
        _ if !request::skip_tail(rest).is_empty() => by_unknown_object(action, own.is_some(), object)?,
        _ if own.is_some() && words.len() > 1 => Fit::Strong,
        _ => is_one_thing.then_some(Fit::Weak)?,
    };
    Some((fit, rest))
}

/// No list holds every object, so an unknown one is judged by its verb and by how it starts.
fn by_unknown_object(action: Action, is_own_verb: bool, object: Words) -> Option<Fit> {
    let is_news = action == Action::Pull
        && Phrases("those|them_in whatever what's his|her|their_latest|changes|fix|fixes").starts(object);
    let is_all_work = Phrases("it_for all_this what whatever whatever's everything").starts(object);
    match () {
        _ if Phrases("the_*_worst|best|top the_worst|best").starts(object) => None,
        _ if is_own_verb
            && (OBJECT.starts(object)
                || Phrases("named from onto_it with_autosquash|--autosquash to_the_end").starts(object)
                || !object[0].is_ascii()) =>
        {
            Some(Fit::Strong)
        }
        _ if is_news || (action == Action::Stash && is_all_work) => Some(Fit::Strong),
        _ => (is_own_verb || Phrases("so it").starts(object)).then_some(Fit::Vague),
    }
}

/// Whether an object holds a thing that only git has, as in "the navbar commit on main".
fn holds_a_git_thing(action: Action, object: Words) -> bool {
    let ends_a_name = |rest: Words| {
        let link = Phrases("on from to into in that whose which with so after message туда на из в с от про ко");
        request::skip_tail(rest).is_empty() || link.starts(rest) || after_hash(rest).is_some()
    };
    let is_thing = |at: usize| {
        let (start, words) = (&object[..at], &object[at..]);
        let commit = Phrases("commit commits коммит коммита коммиты").strip(words).is_some_and(ends_a_name);
        let branch = || Phrases("branch branches ветку ветки").strip(words).is_some_and(ends_a_name);
        match action {
            Action::Merge if Phrases("into_ours|it in_here").covers(words) => true,
            Action::Merge | Action::Rebase
                if (at == 1 || Phrases("the_hotfix|feature").covers(start))
                    && request::after_place(words).is_some() =>
            {
                true
            }
            _ if Phrases("to into for about of in для про в").is_in(start) => false,
            Action::DeleteBranch if Phrases("from из").is_in(start) => false,
            Action::Revert | Action::Amend | Action::CherryPick => commit,
            Action::Tag => after_version(words).is_some(),
            Action::DeleteBranch => {
                let is_gits = Phrases("local locally remote merged its my локальн* влит* смерж*").is_in(object);
                (branch() && is_gits)
                    || (at == 0
                        && !words[0].contains('.')
                        && Phrases("feature/* feat/* fix/* hotfix/*").strip(words).is_some_and(ends_a_name))
            }
            Action::Pull => after_news(words).is_some_and(ends_a_name) && Phrases("down in the").covers(start),
            _ => after_source(words).or(PULL_REQUEST.strip(words)).is_some_and(ends_a_name),
        }
    };
    (0..object.len().min(7)).any(is_thing) && !request::PREDICATE.is_in(&object[..object.len().min(4)])
}

/// Whether a clause is "delete it", which is about a branch only straight after a merge.
pub fn deletes_it(words: Words) -> bool {
    Phrases("delete|remove|drop|kill_it удали|снеси|грохни_ее")
        .strip(words)
        .is_some_and(|rest| request::skip_tail(rest).is_empty())
}

fn after_commit(words: Words<'_>) -> Option<Words<'_>> {
    after_hash(Phrases("commit коммит сюда").skip(words))
        .or_else(|| Phrases("head").strip(words))
        .or_else(|| LAST_COMMIT.strip(words))
}

fn after_source(words: Words<'_>) -> Option<Words<'_>> {
    let name = Phrases("in").skip(words);
    let request = PULL_REQUEST.strip(Phrases("the this that my").skip(name));
    let number =
        request.unwrap_or(name).split_first().filter(|(word, _)| word.trim_start_matches('#').parse::<u32>().is_ok());
    after_branch_name(name)
        .or_else(|| REMOTE.strip(name))
        .or(number.map(|(_, rest)| rest).filter(|rest| request.is_some() || rest.is_empty()))
        .or(request)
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
    Phrases("<version>").strip(named).or_else(|| Phrases("the|this|that_commit|release").strip(words))
}

/// "Remove the dead branch" is about code, so other words than these do not name a branch of git's.
fn after_finished_branch(words: Words<'_>) -> Option<Words<'_>> {
    let noun = Phrases(
        "the this that my all both two those these old local merged stale feature fix hotfix эту старую локальную фиче",
    )
    .skip(words);
    let rest = Phrases("branch branches ветку ветки бранч").strip(after_identifier(noun).unwrap_or(noun))?;
    let detail = Phrases("after both that|which_are|is_merged that|which_are|is_already_merged");
    Some(detail.skip(after_identifier(rest).unwrap_or(rest))).filter(|rest| request::skip_tail(rest).is_empty())
}
