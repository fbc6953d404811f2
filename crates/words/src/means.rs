//! Orders with an everyday verb, which name the git work by its place or its result: "send it up to origin".

use super::action::{Action, PULL_REQUEST};
use super::idioms::{IDIOMS, Idiom, Object};
use super::object::{after_files, after_pronoun, after_work};
use super::pasted::QUOTED;
use super::phrases::{Phrases, Words};
use super::request::{PREDICATE, skip_tail};
use super::role::{self, NEGATION};

/// An object that is longer than this is the subject of a job.
const MAX_OBJECT_WORDS: usize = 9;

/// With these, a clause speaks about git work, and orders none.
const TELLING: Phrases = Phrases(
    "about how is was it's works happens compare explain describe document look section link note what_to i he she про \
     как сравни раздел ссылку",
);
/// How a clause may go on after a request, with a manner or a reason.
const LINK: Phrases = Phrases(
    "so since because before with without as for from off named called titled marked that which while while_you're \
     against instead rather_than in_case based along on_top -* чтобы с со без для под от из",
);
/// After a noun of git's, these show that it is no part of a longer name such as "commit graph".
const AFTER_NOUN: Phrases =
    Phrases("on onto to into in over here out back you we i whose you're where про на в к сюда туда целиком <hash>");

const REJECTED_PUSH: Phrases =
    Phrases("my|the_push_got|was_rejected|refused push_rejected пуш_отклонили|отбило пуш_не_прошел");

/// Words that show a prompt to be about git.
const GIT: Phrases = Phrases("<branch> merged origin branch branches pr prs mr approved ветк* пр мр апрув* мастер*");
const GIT_ORDER: Phrases = Phrases(
    "commit_it|that|this|everything tag_it|<version> tag_the_result rebase squash-merge push_both into_the|that_*_commit \
     закоммить коммить фиксируй зафиксируй влей вливай смержи слей подтяни перебазируй докинь поставь|повесь_тег",
);

/// The git work that a clause asks for in this way. `words` start at its verb, and `earlier` are those before it.
pub fn asked<'a>(words: Words<'a>, earlier: Words<'a>) -> impl Iterator<Item = Action> {
    let by_idiom = IDIOMS.iter().filter(|idiom| fits(idiom, words, earlier)).map(|idiom| idiom.action);
    let by_name = Action::git().filter(|action| is_by_name(*action, words));
    let reason =
        words.iter().position(|word| ["so", "without", "rather", "instead", "чтобы", "без"].contains(&word.as_str()));
    let is_order =
        !NEGATION.is_in(&words[..reason.unwrap_or(words.len())]) && !Phrases("do_i|we|you|they").starts(words);
    let by_result = [
        (names_a_new_commit(words), Action::Commit),
        (points_into_the_last_commit(words), Action::Amend),
        (names_a_new_pull_request(words), Action::PullRequest),
    ];
    let by_result = by_result.into_iter().filter_map(|(is_named, action)| is_named.then_some(action));
    by_idiom.chain(by_name).chain(by_result).filter(move |_| is_order)
}

fn fits(Idiom { action, verbs, object, places }: &Idiom, words: Words, earlier: Words) -> bool {
    let Some(rest) = (if verbs.0.is_empty() { Some(words) } else { verbs.strip(words) }) else { return false };
    let fits_at = |at: usize| {
        let (thing, rest) = rest.split_at(at);
        let rest = if places.0.is_empty() { Some(rest) } else { places.strip(rest) };
        rest.is_some_and(ends) && !TELLING.is_in(thing) && is(*object, skip_tail(thing), earlier)
    };
    // One commit that is brought somewhere is picked, and not merged.
    let is_one_commit = *action == Action::Merge && Phrases("that|this|the_commit that_one_commit").is_in(words);
    let is_from_a_branch =
        *action == Action::Pull && Phrases("with_this|my|our|the_branch with_<side-branch>").is_in(words);
    // "Put it back to what's on origin" takes from the remote.
    let is_from_the_remote = *action == Action::Push && Phrases("back_to_what*|how|match").is_in(words);
    let is_about_commits = *action == Action::DeleteBranch
        && Phrases("the_one|ones").starts(rest)
        && Phrases("commit commits").is_in(earlier);
    let is_with_something_else = Phrases("same_commit_as").starts(words)
        || (Phrases("up_to_date_with_it up_with_it").is_in(words) && !Phrases("<trunk>").is_in(earlier));
    (0..=rest.len().min(MAX_OBJECT_WORDS)).any(fits_at)
        && !is_one_commit
        && !is_from_a_branch
        && !is_about_commits
        && !is_from_the_remote
        && !is_with_something_else
        && !action.other_senses().is_in(words)
}

fn ends(rest: Words) -> bool {
    let rest = skip_tail(rest);
    let goes_on = || LINK.starts(rest) && !PREDICATE.starts(&rest[1..]);
    rest.first().is_none_or(|word| word.starts_with(QUOTED) || goes_on())
}

/// Whether `words` name such a thing, or point back at one.
fn is(object: Object, words: Words, earlier: Words) -> bool {
    let pointer = Phrases(
        "it that this them those these both one ones the just only of our copy mine его ее нее него их это оба обе тот этот только",
    );
    let names = |nouns: Phrases, words: Words| {
        (0..words.len()).any(|at| nouns.strip(&words[at..]).is_some_and(|rest| ends(rest) || AFTER_NOUN.starts(rest)))
    };
    let points_at = |things: Phrases| pointer.skip(words).is_empty() && things.is_in(earlier);
    let is_own_object = !Phrases("of for about про для").is_in(words);
    let branch = Phrases("branch branches ветк* бранч <side-branch>");
    match object {
        Object::Nothing => words.is_empty(),
        Object::NothingBesideGit => words.is_empty() && GIT.is_in(earlier),
        Object::NothingAfterGitOrder => words.is_empty() && GIT_ORDER.is_in(earlier),
        Object::NothingAfterRejectedPush => words.is_empty() && REJECTED_PUSH.is_in(earlier),
        Object::Anything => true,
        Object::Work => {
            let known = after_work(words).or(after_files(words)).or(after_pronoun(words)).unwrap_or(words);
            let own = Phrases(
                "me us ours my our the this local checkout <branch> branch мне меня нас наше нашу мою свою локальный ветку",
            );
            let rest = skip_tail(own.skip(known));
            rest.is_empty() || Phrases("what's|whats|what|whatever").starts(rest) || names(branch, words)
        }
        Object::Commit => {
            let commit = Phrases("commit commits коммит коммита коммиты коммитов <hash>");
            (names(commit, words) && is_own_object) || points_at(commit)
        }
        Object::Branch => {
            let is_code = |words| Action::Branch.other_senses().is_in(words) || Phrases("if dead_branch").is_in(words);
            (names(branch, words)
                && is_own_object
                && !is_code(words)
                && !Phrases("docs/*").starts(words)
                && !Phrases("from_this|my|the_branch").is_in(words))
                || (points_at(branch) && !is_code(earlier))
        }
        Object::Trunk => {
            let last = &earlier[earlier.len().saturating_sub(1)..];
            Phrases("<trunk>").covers(Phrases("my our the local локальный").skip(words))
                || (pointer.covers(words) && Phrases("<trunk>").covers(last))
        }
        Object::Name => words.len() == 1 || Phrases("<name> branch the a ветку").covers(words),
        Object::PullRequest => {
            let is_named =
                PULL_REQUEST.is_in(words) || Phrases("prs mrs").is_in(words) || Phrases("<number>").covers(words);
            is_named
                || points_at(PULL_REQUEST)
                || points_at(Phrases("#* prs mrs approved checks ci review апрув ревью пайплайн"))
        }
        Object::Stash => {
            let put_aside = Phrases(
                "stash stashed shelved parked стеш* стэш* застеш* застэш* отложили спрятали прятали спрятанное отложенное",
            );
            (put_aside.is_in(words) && !Phrases("a_stash").is_in(words)) || points_at(put_aside)
        }
        Object::Version => {
            let name = Phrases("<version> tag тег");
            name.is_in(words) && words.len() <= 4
        }
        Object::Unplaced => is_unplaced(words),
        Object::UnplacedBesideGit => is_unplaced(words) && (GIT.is_in(earlier) || GIT.is_in(words)),
        Object::NameBesideGit => {
            let is_name =
                |word: &String| !word.contains(['.', '_']) && Phrases("<name>").starts(std::slice::from_ref(word));
            matches!(words, [name] if is_name(name)) && GIT.is_in(earlier)
        }
        Object::Message => {
            points_at(Phrases("the|last_commit_message the_last_message message_on|of_.._commit сообщени*_.._коммита"))
        }
    }
}

fn is_unplaced(words: Words) -> bool {
    let place =
        Phrases("in into on onto to with out from by behind under two both request requests в на к с из за два две");
    !words.is_empty() && !place.is_in(words) && !PREDICATE.is_in(words) && !LINK.is_in(words)
}

/// Whether git's own name for the work is the verb's object or tool, as in "run rebase" or "land it with a merge".
fn is_by_name(action: Action, words: Words) -> bool {
    let name = Phrases(match action {
        Action::Amend => "amend --amend аменд",
        Action::Merge => "merge merging merge_commit мерж мердж мержем",
        Action::Rebase => "rebase rebasing ребейз ребейзом",
        Action::Pull => "pull пулл",
        Action::CherryPick => "cherry-pick черри-пик черри-пиком черрипиком cherry-pick'ом",
        Action::Revert => "revert реверт ревертом",
        Action::Stash => "stash стеш стэш",
        _ => return false,
    });
    let manner = Phrases("a an the git proper regular normal interactive ff-only fast-forward интерактивный");
    let is_tool = |at: usize| {
        let lead = Phrases(if at == 0 {
            "do run сделай сделай_на_него запусти"
        } else {
            "with via through by using через с"
        });
        let is_instrumental = at > 0 && (words[at].ends_with("ом") || words[at] == "мержем");
        let named = lead.strip(&words[at..]).map(|it| manner.skip(it)).or(is_instrumental.then(|| &words[at..]));
        let is_end = |rest: Words| ends(rest) || Phrases("pop apply in on_<branch> в последние последний").starts(rest);
        named.and_then(|named| name.strip(named)).is_some_and(is_end)
    };
    let is_for_work = role::is_order(words) && !TELLING.is_in(words) && !action.other_senses().is_in(words);
    is_tool(0) || (is_for_work && (1..words.len()).any(is_tool))
}

/// Whether a clause names a commit that does not exist yet, as in "two commits please" or "the docs as a new commit".
fn names_a_new_commit(words: Words) -> bool {
    let new = Phrases(
        "one|single|separate|second|another|follow-up|conventional|wip_commit a_single|separate|second|new|follow-up|wip_commit \
         two|three|2|3|separate|small|atomic_commits two|three|2|3_separate|small_commits its|their_own_commit \
         a_commit_each into_commits_.. a_few|couple_.._commits logical|tidy_commits релизный_коммит the_first|initial_commit release_commit the_release_commit \
         одним|отдельным|новым|вторым|следующим_коммитом коммитом двумя|тремя|отдельными_коммитами два|три|2|3_коммита \
         отдельные_коммиты по_коммиту на_коммиты один_коммит|коммитик коммит_с_сообщением",
    );
    let ends_it = |rest| {
        ends(rest)
            || Phrases("per each for_each|all|those|that|it|everything|both for_the_lot|rest по на в").starts(rest)
            || ["is", "fine"] == *rest
    };
    let is_making = Phrases("split break put do make разбей раздели сделай оформи добавь закинь").starts(words);
    let takes_commits = Phrases(
        "squash squashed fold collapse cherry-pick revert откати схлопни склей последним прошлым предыдущим этим тем",
    );
    let is_said = |at: usize| {
        let (before, rest) = words.split_at(at);
        let is_placed = Phrases("as in into это").starts(&before[at.saturating_sub(1)..])
            || Phrases("коммитом *_коммитом|коммитами").starts(rest);
        let is_about_a_thing = !TELLING.is_in(before) && !PREDICATE.is_in(before) && !role::is_inquiry(before);
        let is_at_start = at == 0 && !Phrases("from").is_in(words);
        (is_at_start || ((is_making || is_placed) && is_about_a_thing)) && new.strip(rest).is_some_and(ends_it)
    };
    (0..words.len()).any(is_said) && !takes_commits.is_in(words)
}

/// Whether a clause sends work into the commit that exists, whatever its verb, and with none: «всё в последний коммит».
fn points_into_the_last_commit(words: Words) -> bool {
    let place = Phrases(
        "into|onto_the|that|your|my_same|last|previous|top|latest|existing_commit \
         в_тот|этот_же_коммит в_последний|прошлый|предыдущий_коммит к_последнему|прошлому|предыдущему_коммиту",
    );
    let is_other = Phrases(
        "got went made go dig look dive peek reset checkout загляни посмотри глянь вернись вернуться откатись сбрось \
         перейди комментари* претензи* вопрос*",
    );
    let is_past = |word: &String| ["ed", "л", "ла", "ло", "ли", "лся", "лась"].iter().any(|end| word.ends_with(end));
    (0..words.len()).any(|at| {
        let before = &words[..at];
        place.strip(&words[at..]).is_some_and(ends)
            && ![is_other, TELLING, PREDICATE].iter().any(|signs| signs.is_in(before))
            && !before.iter().any(is_past)
    })
}

/// Whether a clause names a pull request that does not exist yet, as in "send it upstream as a PR".
fn names_a_new_pull_request(words: Words) -> bool {
    let lead = Phrases(
        "a one draft need|needs_a|the we|i_need_a .._as|into_a .._into_its_own .._should_be_a open_one put_up_a send_me_a нужен .._по",
    );
    let rest = lead.strip(words).and_then(|it| PULL_REQUEST.strip(Phrases("draft separate new").skip(it)));
    let said = &words[..words.len() - rest.map_or(0, <[_]>::len)];
    rest.is_some_and(|rest| ends(rest) || Phrases("to on is_fine в").starts(rest))
        && !TELLING.is_in(&said[1..])
        && !role::is_inquiry(words)
}
