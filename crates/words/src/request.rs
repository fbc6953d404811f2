//! The grammar of one request: a verb, an object that git could take, and what may follow them.

use super::action::{Action, PULL_REQUEST};
use super::assent::COURTESY;
use super::object::{
    OBJECT, after_branch_name, after_files, after_hash, after_identifier, after_pronoun, after_side_branch, after_work,
};
use super::pasted::QUOTED;
use super::phrases::{self, Phrases, Words};
use super::{history, planning, role};

/// How much support the words need from those around them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// No support is enough, as with "push --force" or "push it to the cluster".
    Doubtful,
    /// It stands only beside another git request, as with "open the PR".
    Vague,
    /// It could be an item in a list or a step in a story, as with a bare "commit".
    Weak,
    /// It stands unless something speaks against it, as with "commit the fix" or «запушь».
    Strong,
}

/// What may come before the verb of a request.
pub const LEAD: Phrases = Phrases(
    "ok okay ок окей вот срочно поэтому осталось meanwhile please pls plz kindly now just also so then next finally afterwards only first let's lets go_ahead \
     can|could|would|will_you can|could_u you_can|may i_want|need_you_to i'd_like_you_to time_to пожалуйста плиз \
     теперь просто также еще потом затем сразу только сначала тогда заодно ну все давай давайте там остальное дальше \
     you_just you_just_need_to aight the_usual пробуй попробуй можешь можете уже можно надо_бы надо нужно пора прошу good|ready_to мог_бы_ты",
);
/// The person repeats their own order, which is no story.
pub const INSISTING: Phrases =
    Phrases("i_said i_already|just_said i_told|asked_you_to я_же_сказал|сказала|просил|просила");
pub const TAIL: Phrases = Phrases(
    "now cleanly on_this|my_branch for_now here right_now|away too as_well also again afterwards for_me|us already only locally there so_far up \
     directly straight straight_away as_it_is as_is right_here asap anyway quick quickly real_quick first for_a_sec|moment|second давай пока without_pushing instead meanwhile везде целиком же \
     без_пуша вместе туда сейчас сразу тоже еще_раз уже только локально прямо напрямую",
);

/// Russian orders, which have a form of their own.
pub const IMPERATIVE: Phrases = Phrases(
    "закоммить закоммить-ка допушь закомить закоммитьте закомитьте закоммитай закоммити коммить комить коммитни комитни коммитай запушь \
     запуш запуши запушьте запушай пушни пушь пушай сделай сделайте создай создайте создавай делай оформи открой \
     откройте открывай заведи отведи кинь закинь залей отправь зафиксируй переключись перейди вынеси смержи смерджи \
     замержи замерджи вмержи влей ребейзни заребейзь подтяни заамендь застешь ревертни",
);
const COMMIT: Phrases = Phrases(
    "commit git_commit run|do_git_commit do_a|the_git_commit make|create|do_a|one|the_commit make|create_a_new|separate|single|git_commit \
     make|create_commit make|do_a_wip|quick|checkpoint|signed_commit checkpoint|wip|signed_commit try|retry_the_commit \
     finish|end_with_a_commit time_for_a_commit зафиксируй_коммитом коммитом_сверху \
     get_it|this|that|everything_committed можно_коммитить закоммить закомить закоммитьте закомитьте закоммитить закомитить закоммитим \
     закоммитишь закоммиться закоммить-ка закоммитай закоммити коммить комить коммитить коммитим коммитни комитни коммитнуть \
     коммитай коммит оформи_отдельным|одним_коммитом \
     сделай|сделайте|сделать|сделаем|сделаешь|создай|создать|делай|оформи_коммит|комит|коммитик|commit \
     сделай|создай_отдельный|новый|один_коммит сделай_wip-коммит зафиксируй_изменения|правки|переименование зафиксируй_в_гите|git",
);
const PUSH: Phrases = Phrases(
    "push git_push run|do_git_push push_a_new_commit do_a_push try|retry_the_push try_pushing \
     get_it|this|that|everything_pushed publish_the|this_branch|tag publish_<trunk> get_it|this|that_up_on|to_origin|github|gitlab \
     отправь_пушем допушь repush re-push перепушь get_.._pushed запушь запуш запуши запушьте запушить запушим запушишь запушай пушни пушнуть пушь пуш пушить пушим \
     пушай сделай|сделайте|сделать|делай_пуш|push send_it|this|that_up_to_origin \
     залей|отправь|закинь|отправить_ветку|коммит|коммиты",
);
/// These are a push only with a remote after them.
const SEND: Phrases = Phrases("залей отправь закинь");
const MESSAGE: Phrases = Phrases(
    "message msg separately together as_is as|in_one_commit as|in_a_single|separate_commit to|in_git -m -am \
     сообщением комментарием описанием отдельно одним|отдельным_коммитом в_гит|гите|git",
);
pub const REMOTE: Phrases = Phrases(
    "upstream origin remote github gitlab bitbucket the_remote|repo|pr|mr the_same_pr|mr the_existing|open_pr|mr the_existing|same_pr|mr_branch both|all_remotes my_fork \
     ориджин гитхаб гитлаб ремоут мой_форк репозиторий репу",
);
const TOWARDS: Phrases = Phrases("to towards on onto into against from off off_of в на от из");
/// After "push", these lead to a place, which has to be one of git's.
const DIRECTION: Phrases = Phrases("to onto into on in down through over out back further via в во на через по");

const NEW_BRANCH: Phrases = Phrases(
    "create|make|start|cut|open|checkout|gimme_a_branch give_me_a_new|fresh_branch gimme_a_new|fresh_branch \
     create|make|start|cut_a_hotfix|release|topic|fix|backport_branch new|separate_branch_for \
     create|make|start|cut|open|checkout|use_a_new|feature|separate|fresh|git_branch \
     отпочкуйся create|make_a_new_feature|git_branch spin_up_a_branch give_it_its_own_branch create|make_the_branch \
     заведи_под_*_ветку заведи_под_*_новую_ветку create|make_branch create|make_new_branch check_out_a_new_branch \
     branch_off branch_from new_branch_from|off отведи_от_*_ветку отпочкуй_ветку checkout_-b git_checkout_-b \
     git_switch_-c создай|создайте|создать|создадим|создавай|сделай|сделать|заведи|завести|отведи_ветку|бранч|branch \
     создай|создайте|создать|сделай|заведи_новую|отдельную|новый_ветку|бранч",
);
const SWITCH: Phrases = Phrases(
    "hop|jump_over_to hop|jump|go|flip|move_over_to hop|jump|go_to go_back_to back_to return_to switch_to \
     switch_back|over_to checkout check_out git_checkout|switch \
     swap_to hop|jump_onto переключись|переключиться|перейди|перейти|переходи|вернись|возвращайся|возвращаемся|встань|уйди_на|в \
     чекаутни",
);
/// Where work can be put.
pub const ON_NEW_BRANCH: Phrases = Phrases(
    "on|to|onto|in|into_a_new|separate|fresh|feature|topic|throwaway|short-lived_branch \
     on|to|onto|in_a_new_feature_branch on|onto_a_branch on_a_*_branch on_another_branch on|to|onto|in_its|their_own_branch \
     в|на_новую|отдельную|новой|отдельной|своей_ветку|ветке",
);
const CALLED: Phrases = Phrases("called named с_именем|названием под_названием");

const OPEN: Phrases = Phrases(
    "open open_it|this_as open_up create make raise submit file send send_me put_up put_together throw_up spin_up \
     write_up повесь открывать открой откройте открыть откроем создай создайте создать сделай сделать заведи оформи оформить \
     создавай открывай делай кинь закинь кидай",
);
const NEW: Phrases = Phrases("a an new fresh second another separate backport draft новый драфт черновой");

/// After the verb, these show that it was a noun or an idiom.
const NOT_AN_OBJECT: Phrases = Phrases(
    "message messages hash history hook hooks template templates description title comment comments button id log is \
     was are were has does doesn't fails failed broke broken works rejected nothing to_memory to_a|an|using yourself \
     back сообщени* шаблон* описани* не ничего рано пока_рано|не поздно сломал* упал* прошел приходит пришел был",
);
/// These show that the words before them were a subject, as in "commit the fix is greyed out".
pub const PREDICATE: Phrases = Phrases(
    "is are was were isn't aren't doesn't does fail fails failed hang hangs takes seem seems broke means \
     button buttons стоит было был была работает работают падает падают сломан* кнопк*",
);
/// These make it another operation, or hold a part of it back.
const RESERVATION: Phrases = Phrases(
    "--force* -f force forced force-push --amend amend --no-verify --delete --mirror none not never nowhere \
     не потом форсом форс силой",
);

/// How well `words`, which start at the verb, ask for `action`.
pub fn fit(action: Action, words: Words) -> Option<Fit> {
    let (fit, rest) = match action {
        Action::Commit => commit(words)?,
        Action::Push => push(words)?,
        Action::Branch => branch(words)?,
        Action::PullRequest => pull_request(words)?,
        Action::SkipPlanning => return planning::fit(words),
        _ => history::fit(action, words)?,
    };
    let is_known = skip_tail(rest).is_empty();
    let is_numbered = rest.first().is_some_and(|word| word.starts_with('#')) || after_hash(rest).is_some();
    // A name in the code may be the subject of the work, so a sign of git outweighs it.
    let own = before_reason(words);
    let is_other_sense =
        (action.other_senses().is_in(words) || action.other_fields().is_in(own)) && !names_git(&words[1..]);
    // A verb with an object of its own is no subject, so what follows can only say how or why.
    let has_object =
        (OBJECT.starts(&words[1..]) || Phrases("them a just|only_the").starts(&words[1..])) && fit == Fit::Strong;
    let statement =
        rest.split(|word| ["so", "since", "because", "that", "what", "whatever", "as"].contains(&word.as_str())).next();
    let statement = statement.filter(|_| !Phrases("*_whatever *_*_as_is").starts(words)).unwrap_or_default();
    match () {
        _ if is_other_sense => is_known.then_some(Fit::Doubtful),
        _ if is_known => Some(fit),
        _ if is_numbered || (NOT_AN_OBJECT.starts(rest) && after_place(rest).is_none()) => None,
        _ if RESERVATION.is_in(before_reason(rest)) || PREDICATE.is_in(statement) => Some(Fit::Doubtful),
        _ if IMPERATIVE.starts(words) || has_object || goes_on_as_request(rest) => Some(fit),
        _ => Some(fit.min(Fit::Vague)),
    }
}

/// The words up to a reason, which is no part of the request: "push so it's not only on this laptop".
pub fn before_reason(words: Words<'_>) -> Words<'_> {
    words.split(|word| ["so", "because", "чтобы"].contains(&word.as_str())).next().unwrap_or_default()
}

/// Whether what follows the known words starts as a manner or a reason would, unlike "push to main triggers a deploy".
fn goes_on_as_request(mut words: Words) -> bool {
    let known = |words| {
        let rest = phrases::skip_any(&[TAIL, COURTESY, MESSAGE], words);
        after_place(rest).or_else(|| after_branch_name(rest)).or((rest.len() < words.len()).then_some(rest))
    };
    while let Some(rest) = known(words) {
        words = rest;
    }
    let link = Phrases(
        "with w along_with without referencing like so since because for as from to on in into off against using called named \
         titled targeting before out under except кроме that the my your what first -* с со без для как чтобы под от в \
         на",
    );
    words.len() == 1 && after_identifier(words).is_some()
        || words.first().is_none_or(|word| word.starts_with(QUOTED) || link.starts(words))
}

/// Whether the words hold a remote, a branch or a commit's message, which no other sense of a verb takes.
pub fn names_git(words: Words) -> bool {
    (0..words.len()).any(|at| after_place(&words[at..]).is_some())
        || Phrases("git origin ветку_на_сервер commits коммиты коммитом with_message -m с_сообщением").is_in(words)
}

pub fn after_place(words: Words<'_>) -> Option<Words<'_>> {
    let place = || TOWARDS.strip(words).and_then(|name| after_branch_name(name).or_else(|| REMOTE.strip(name)));
    ON_NEW_BRANCH.strip(words).or_else(place)
}

pub fn skip_tail(words: Words<'_>) -> Words<'_> {
    phrases::skip_any(&[TAIL, COURTESY], words)
}

fn shortest<const N: usize>(rests: [Option<Words<'_>>; N]) -> Option<Words<'_>> {
    rests.into_iter().flatten().min_by_key(|rest| rest.len())
}

/// Whether the verb says by itself that it is an order, or that it is git's.
fn is_strong_verb(words: Words) -> bool {
    IMPERATIVE.starts(words) || Phrases("git make|create|do|run|get|try|retry|publish").starts(words)
}

fn commit(words: Words<'_>) -> Option<(Fit, Words<'_>)> {
    let object = COURTESY.skip(COMMIT.strip(words)?);
    let rest = shortest([after_work(object), after_files(object), after_pronoun(object)]);
    let is_noun = Phrases("коммит").starts(words) || (rest.is_none() && !opens_a_phrase(object));
    let fit = match () {
        _ if rest.is_some_and(|rest| rest == ["to", "it"]) => Fit::Vague,
        _ if Phrases("to").starts(rest.unwrap_or(object)) && !names_git(object) && !MESSAGE.is_in(object) => {
            Fit::Doubtful
        }
        _ if is_strong_verb(words) => Fit::Strong,
        _ if skip_tail(object).is_empty() => Fit::Weak,
        _ if is_noun => Fit::Doubtful,
        _ if Phrases("before").starts(object) => Fit::Strong,
        _ if rest.is_some() || MESSAGE.is_in(object) || names_git(object) => Fit::Strong,
        _ if object.iter().any(|word| word.starts_with(QUOTED)) => Fit::Strong,
        _ if Phrases(
            "with w referencing away as per under the each only just_the what whats what's whatever whatever's along_with \
             right_here that_sucker|thing",
        )
        .starts(object) =>
        {
            Fit::Strong
        }
        _ => Fit::Vague,
    };
    Some((fit, rest.unwrap_or(object)))
}

/// Whether the verb's object or manner starts here, and not the rest of a name such as "commit graph".
fn opens_a_phrase(words: Words) -> bool {
    let opener = Phrases(
        "before away per under the my your our only just what whats what's whatever whatever's each referencing with without as \
         to on in using along right с в на без только",
    );
    opener.starts(words)
        || MESSAGE.starts(words)
        || TAIL.starts(words)
        || words.first().is_some_and(|word| word.starts_with(QUOTED))
}

fn push(words: Words<'_>) -> Option<(Fit, Words<'_>)> {
    // In «закоммить и залей» the other request says where to.
    if let Some(rest) =
        SEND.strip(words).map(|rest| after_pronoun(rest).unwrap_or(rest)).filter(|it| skip_tail(it).is_empty())
    {
        return Some((if Phrases("залей").starts(words) { Fit::Weak } else { Fit::Vague }, rest));
    }
    let object = COURTESY.skip(PUSH.strip(words).or_else(|| SEND.strip(words).filter(|rest| REMOTE.is_in(rest)))?);
    let work = shortest([after_work(object), after_branch_name(object), REMOTE.strip(object)]);
    let known = shortest([work, after_pronoun(object), after_files(object)]);
    let rest = known.unwrap_or(object);
    let tail = skip_tail(rest);
    let has_place = after_place(tail).is_some();
    let tail = if tail == ["after"] || tail == ["one"] { &[] } else { tail };
    let is_worth_asking = Phrases("if when once after later tomorrow or -* если когда после потом позже завтра или");
    let fit = match () {
        _ if Phrases("пуш").starts(words) && !tail.is_empty() => has_place.then_some(Fit::Vague)?,
        _ if has_place
            || Phrases("*_ветку_на_сервер").starts(words)
            || Phrases(
                "to_update_the_pr|mr вместе_с_<trunk>|тегом|тегами|мастером along_with the_same instead_of_<trunk>",
            )
            .starts(tail)
            || Phrases("push_what's|whats|what_committed|we've|we push_<branch>_along push_.._branches")
                .starts(words)
            || Phrases(
                "-u --set-upstream with_upstream with_tags with_the_tag|tags|--tags|--follow-tags --tags --follow-tags с_тегами|тегом",
            )
            .starts(tail) =>
        {
            Fit::Strong
        }
        _ if DIRECTION.starts(tail) && !is_worth_asking.is_in(tail) => known.map(|_| Fit::Doubtful)?,
        _ if work.is_some_and(|work| work.len() == rest.len()) && !DIRECTION.is_in(before_reason(tail)) => Fit::Strong,
        _ if tail.is_empty() || Phrases("so before чтобы").starts(tail) => match () {
            _ if is_strong_verb(words) || Phrases("push_a_new_commit").starts(words) => Fit::Strong,
            _ if after_files(object).is_some() => Fit::Vague,
            _ => Fit::Weak,
        },
        _ if is_worth_asking.is_in(tail) || RESERVATION.is_in(tail) => Fit::Doubtful,
        _ if names_git(tail) && OBJECT.starts(object) => Fit::Vague,
        _ if known.is_some() || names_git(tail) => Fit::Doubtful,
        _ if IMPERATIVE.starts(words) && !SEND.starts(words) && !Phrases("сделай").starts(words) => Fit::Doubtful,
        _ => tail.iter().any(|word| word.starts_with(QUOTED)).then_some(Fit::Doubtful)?,
    };
    Some((fit, rest))
}

fn branch(words: Words<'_>) -> Option<(Fit, Words<'_>)> {
    if let Some(rest) = SWITCH.strip(words).and_then(|name| {
        after_branch_name(name).or(Phrases("the_*_*_branch").strip(name)).or(ON_NEW_BRANCH.strip(&words[1..]))
    }) {
        return Some((Fit::Strong, rest));
    }
    let named = |rest| after_identifier(CALLED.skip(rest)).or_else(|| CALLED.strip(rest)?.get(1..));
    // "Start a docs/intro branch" and «создай fix/avatar от мастера» name the branch first.
    let by_name = Phrases("create make start cut создай заведи").strip(words).and_then(after_side_branch);
    let after_name = |rest| Phrases("branch").strip(rest).or(after_place(rest));
    if let Some(rest) = by_name.and_then(after_name) {
        return Some((Fit::Strong, rest));
    }
    if let Some(rest) = NEW_BRANCH.strip(words) {
        let work = Phrases("for with для под с").strip(rest).and_then(|it| after_work(it).or(after_pronoun(it)));
        let is_git = skip_tail(rest).is_empty()
            || Phrases("new|separate_branch_for").starts(words)
            || [work, named(rest)].iter().any(Option::is_some)
            || names_git(words)
            || Phrases("cut feature -b -c заведи под start_a branch_off_it|as").is_in(words)
            || (!words[0].is_ascii() && rest.len() == 1 && rest[0].is_ascii());
        return Some((if is_git { Fit::Strong } else { Fit::Vague }, named(rest).unwrap_or(rest)));
    }
    if words == ["branch"] {
        return Some((Fit::Vague, &[]));
    }
    let rest = Phrases("new_branch новая_ветка ветка branch").strip(words)?;
    if rest.len() + 2 == words.len() && after_place(rest).is_some() {
        return Some((Fit::Strong, rest));
    }
    named(rest)
        .or((rest.len() + 2 == words.len()).then_some(rest))
        .filter(|rest| rest.is_empty())
        .map(|rest| (Fit::Weak, rest))
}

/// How well an order asks for a branch by saying where to work, as in "upgrade vite on a branch" or
/// "commit it to fix/count".
pub fn as_place(words: Words) -> Option<Fit> {
    let is_commit = fit(Action::Commit, LEAD.skip(words)) >= Some(Fit::Weak)
        || Phrases("do_it|this|that work_on работай делай").starts(words)
        || Phrases("to_a_branch").is_in(words);
    let named =
        |words| Phrases("to on onto into in в на").strip(words).and_then(after_side_branch).filter(|_| is_commit);
    let rest = (0..words.len()).find_map(|at| ON_NEW_BRANCH.strip(&words[at..]).or_else(|| named(&words[at..])))?;
    let leads = ON_NEW_BRANCH.starts(LEAD.skip(words)) && role::is_order(rest);
    let is_last = leads
        || skip_tail(CALLED.skip(before_reason(rest))).len() <= 1
        || Phrases("for_this|that|it|review off|from|от_<branch> off_of_<branch> <name>_off|from|от_<branch>")
            .starts(rest);
    let is_code = Action::Branch.other_senses().is_in(words) || Action::Branch.other_fields().is_in(words);
    let is_inquiry = role::is_inquiry(words) && !Phrases("try").starts(words);
    (!is_code).then_some(if is_last && !is_inquiry && !RESERVATION.is_in(words) { Fit::Strong } else { Fit::Doubtful })
}

fn pull_request(words: Words<'_>) -> Option<(Fit, Words<'_>)> {
    let Some(noun) = OPEN.strip(words).map(|noun| NEW.skip(noun)) else {
        let rest = PULL_REQUEST.strip(NEW.skip(words))?;
        let rest = Phrases("на_*").strip(rest).filter(|_| after_place(rest).is_none()).unwrap_or(rest);
        let has_base = after_place(rest).is_some_and(|rest| skip_tail(rest).is_empty());
        return (skip_tail(rest).is_empty() || has_base)
            .then_some((if has_base { Fit::Weak } else { Fit::Vague }, rest));
    };
    if Phrases("open_a_draft открой_драфт").strip(words).is_some_and(|rest| before_reason(rest).is_empty()) {
        return Some((Fit::Vague, &[]));
    }
    let rest = PULL_REQUEST
        .strip(Phrases("the backport").skip(noun))
        .or(Phrases("prs").strip(noun).filter(|_| words[0] != "open"))?;
    // "Open the PR" may ask to look at one.
    let may_exist = (Phrases("open_the").starts(words) && !Phrases("now too as_well for_it|this").starts(rest))
        || Phrases("открой_*_с|со|где|про").starts(words);
    let is_phrase = skip_tail(rest).is_empty()
        || TOWARDS.starts(skip_tail(rest))
        || Phrases("for with using based upstream out_of as like titled called targeting so that с со как для драфтом")
            .starts(skip_tail(rest));
    Some((if is_phrase && (!may_exist || Phrases("описанием").is_in(rest)) { Fit::Strong } else { Fit::Vague }, rest))
}
