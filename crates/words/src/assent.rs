//! Whether a prompt says yes.

use super::action::Action;
use super::clause::Clause;
use super::doubt::{CONDITION, GREEN, HESITATION};
use super::phrases::{self, Phrases, Words};
use super::request::{self, Fit, LEAD};
use super::role::{NEGATION, Role};
use super::sentence::{self, Sentence};
use super::tokens;

const MAX_BYTES: usize = 300;
/// A longer request may hold a change to the plan.
const MAX_REQUEST_WORDS: usize = 4;

pub const ASSENT: Phrases = Phrases(
    "yes y yep yeah yup ok okay k sure alright all_right agreed i_agree approve approved i_approve confirmed lgtm sgtm \
     looks|sounds|seems_good|great|fine|right that|this|it|everything_looks|sounds_good|great|fine all_good \
     works_for_me that_works that|the_plan_works fine go go_ahead|on go_for_it good_to_go makes_sense exactly correct \
     proceed continue carry_on keep_going do_it please_do let's|lets_go|start let's|lets_do_it|this|that \
     implement|build_it let's|lets_build|implement_it do_that start get_started of_course absolutely obviously definitely certainly разумеется естественно alrighty \
     okey_dokey okay_dokey да-да off_you_go begin execute i'm_sold seems_sane sounds|looks|seems_reasonable \
     выглядит_разумно plan_works that_all_tracks why_not green_light love_it make_it_so get_on_with_it let's|lets_roll \
     roll_with_it|that let's|lets_roll|go_with_it|that let's|lets_see_it go_with_it|that the_plan's|plan_fine|good \
     the_plan_is_fine|good that|this_plan_works fine_by_me all_yours +1 + 👍 👌 ✅ да ага угу ок окей оке хорошо ладно \
     давай давайте поехали погнали го вперед делай делайте делаем действуй приступай приступайте начинай продолжай \
     продолжаем продолжайте реализуй согласен согласна согласовано одобряю одобрено утверждаю подтверждаю принято \
     годится подходит пойдет норм добро конечно верно устраивает апрув выглядит_хорошо|нормально|норм|ок|отлично \
     можно|можешь_делать|начинать|приступать|продолжать",
);
pub const COURTESY: Phrases = Phrases(
    "please pls plz thanks thank_you thx ty cheers great perfect nice cool awesome excellent good sweet кайф \
     good|nice|great_job|work 🙏 🙂 🚀 🎉 пожалуйста плиз плз пж спасибо спс благодарю отлично супер класс круто огонь \
     молодец",
);
/// What may stand between the words of assent without adding to them.
const GLUE: Phrases = Phrases(
    ", . and well oh just now to|by_me with_it|that the|this_plan|spec plan with_the_plan as_planned as_written|is|described \
     as_you_described|said|proposed как_написал|описал|предложил all_of_it that's|thats_the_plan i_said_so \
     i_just|already_said_so|yes as|like_i_said i_told_you i_told_you_to i_already|just_told_you i_already|just_told_you_to that's|thats_what_i_said|meant|asked|want|wanted \
     я_же_сказал|сказала|написал|написала|просил|просила именно говорю_же и ну все так тогда просто план по_плану меня \
     уже со_всем прочитал прочитала вопросов_нет сколько_можно_спрашивать i_said i_just|already_said already then \
     read_through_it exactly_that stop_asking pretty_much я_же_уже_сказал|сказала honestly skimmed_it nothing_to_add \
     for_the_second|third_time what_are_you_waiting_for that_way dude man from_me read_it i_read_it twice \
     no_notes|questions|changes|comments that's|thats_exactly_what_i_wanted|meant \
     that's|thats_.._what_i_had_in_mind that_is_what_i_said|meant|asked|want|wanted",
);
/// Keeping git for oneself changes nothing in the plan.
const NO_GIT: Phrases = Phrases(
    "don't|dont|no|without|не|без_commit*|push*|коммит*|комит*|пуш* do_not_commit|push or_commit|push leave_it_uncommitted \
     i'll|ill_commit|push i_will_commit|push закоммичу|запушу коммитить|пушить_не_надо|нужно",
);
const AROUND_NO_GIT: Phrases =
    Phrases("but only though yet it anything for_now myself но только пока ничего сам сама я");
/// Words of assent that together mean something else.
pub const IRONY: Phrases =
    Phrases("да_ладно ну_конечно ну_ну ну_да_ну_да plan_it just_plan please_plan and_plan давай_план делай_план");

/// A git request for the end of the job, or a branch for it, may follow the assent, since it takes the job as agreed.
pub fn is_whole(prompt: &str) -> bool {
    if prompt.len() > MAX_BYTES || prompt.starts_with("    ") {
        return false;
    }
    let words = tokens::without_idioms(&tokens::of(prompt).collect::<Vec<_>>());
    let (assent, rest) = words.split_at(words.len() - skip_approval(&words).len());
    // A condition on the checks holds the git request back, and not the assent.
    let before_green = (1..rest.len()).find(|at| GREEN.covers(&rest[*at..]) && !Phrases(", .").starts(&rest[at - 1..]));
    let is_for_the_end = || match before_green {
        Some(at) => is_only_git(&rest[..at]),
        None => rest.iter().any(|word| word == tokens::AFTERWARDS) && is_only_git(rest),
    };
    let place = Phrases("but only только но").skip(rest);
    let branch = request::ON_NEW_BRANCH.strip(place).or(Phrases("в_ветке_<name> on_<side-branch>").strip(place));
    let names_a_branch = || branch.is_some_and(|rest| skip_approval(rest).is_empty());
    let keeps_git = || {
        NO_GIT.is_in(rest)
            && phrases::skip_any(&[NO_GIT, AROUND_NO_GIT, COURTESY, Phrases(", . and и just")], rest).is_empty()
    };
    ASSENT.is_in(assent)
        && !IRONY.is_in(assent)
        && (rest.is_empty() || is_for_the_end() || names_a_branch() || keeps_git())
}

/// Whether a prompt answers a question with yes, whatever else it says. "Ok" may only change the subject, so it needs a
/// request of git after it.
pub fn opens(sentences: &[Sentence], asks_for_git: bool) -> bool {
    let yes = Phrases("yes y yep yeah yup sure of_course да ага угу конечно");
    // «Да» also starts a remark, so it has to stand by itself.
    let goes_on_from_yes = |words: Words| yes.starts(words) && words[0].is_ascii() && !NEGATION.is_in(words);
    let is_yes = |Clause { words, .. }: &Clause| {
        goes_on_from_yes(words) || (is_approval(words) && (asks_for_git || yes.is_in(words)))
    };
    let has_reservation = |clause: &Clause| {
        clause.denies_git()
            || clause.contrasts()
            || clause.role == Role::Retraction
            || CONDITION.is_in(&clause.words)
            || HESITATION.starts(&clause.words)
            || IRONY.is_in(&clause.words)
    };
    let own = || sentence::own_clauses(sentences);
    sentences.first().is_some_and(|first| !first.is_question)
        && own().next().is_some_and(is_yes)
        && !own().any(has_reservation)
}

fn is_only_git(words: Words) -> bool {
    let is_git = |part: Words| {
        let words = LEAD.skip(part);
        let is_plain = |action| request::fit(action, words) >= Some(Fit::Weak);
        skip_approval(words).is_empty() || (words.len() <= MAX_REQUEST_WORDS && Action::git().any(is_plain))
    };
    words.split(|word| [",", ".", "and", "и"].contains(&word.as_str())).all(is_git)
}

/// Whether the words are only assent or courtesy.
pub fn is_approval(words: Words) -> bool {
    !words.is_empty() && skip_approval(words).is_empty()
}

fn skip_approval(words: Words<'_>) -> Words<'_> {
    phrases::skip_any(&[ASSENT, COURTESY, GLUE], words)
}

/// What follows the assent, the courtesy and the `lead` words that a clause starts with.
pub fn skip_with(lead: Phrases, words: Words<'_>) -> Words<'_> {
    phrases::skip_any(&[lead, ASSENT, COURTESY], words)
}
