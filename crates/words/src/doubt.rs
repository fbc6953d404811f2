//! Words that make a request conditional, put it off or take it back.

use super::action::Action;
use super::clause::Clause;
use super::phrases::{Phrases, Words};
use super::request;
use super::role::{NEGATION, Role};

pub const CONDITION: Phrases = Phrases(
    "if unless when whenever once after before until till provided assuming as_soon|long_as in_case otherwise or \
     maybe perhaps probably later tomorrow tonight eventually someday always every each usually … pending_approv*|review|sign*|ci|qa|test*|green|a|an|the|my|your|her|his subject_to \
     monday tuesday wednesday thursday friday weekend in_the_morning|evening next_week|time \
     at_1*|2*|3*|4*|5*|6*|7*|8*|9*|noon in_an|a_hour|bit|while on_my_signal|word|go approval если когда как_только \
     после перед пока иначе или либо может возможно наверное позже завтра вечером всегда каждый каждого обычно \
     при_услови* попозже через_час|полчаса|день|минут* через_*_минут*|час* понедельник вторник пройдут пройдет \
     позеленеет заработает соберется среду четверг пятницу по_моей|моему по_команде",
);
/// The conditions that passing checks meet.
pub const GREEN: Phrases = Phrases(
    "if|when|once_green if|when|once_it's|its|everything's|all|all's_green if|when|once_it|everything|all_is_green \
     if|when|once_it|everything_works|passes|builds if|when|once_tests|checks|they_pass if|when|once_tests|checks_are_green \
     if|when|once_the|all_tests|checks_pass if|when|once_the|all_tests|checks_are_green if|when|once_tests_still_pass if|when|once_the_unit|go_tests_pass \
     если|когда|как_позеленеет|заработает|соберется если|когда|как_тесты_пройдут|проходят|зеленые|позеленеют \
     если|когда|как_пройдут|позеленеют_тесты если|когда_все_зеленое|зелено|проходит|пройдет|работает если|когда_зеленое|зелено|чисто",
);
/// The words of `CONDITION` that always tie one thing to another.
pub const WAITING: Phrases = Phrases("if unless when once until after если когда пока после");
/// After a request, these may take it back or put it off.
pub const HESITATION: Phrases = Phrases(
    "wait hold actually though however first not_yet second_thought changed_my_mind joke joking kidding sorry oops \
     ignore disregard stop leave make_sure ensure hang_on 🤔 убедись стоп погоди подожди постой хотя сначала сперва \
     шутка ой оставь отставить дождись",
);
pub const CALLING_OFF: Phrases = Phrases("never_mind nevermind nvm scratch_that");

/// Whether a clause that comes after a request may put a condition on it, or take it back.
pub fn qualifies(clause: &Clause, previous: Option<&Clause>) -> bool {
    if CALLING_OFF.is_in(&clause.words)
        || Phrases("has|have|needs|need_to_approve|sign must_approve|sign").is_in(&clause.words)
    {
        return true;
    }
    if is_about_something_else(clause, previous) {
        return false;
    }
    // In "commit but don't push, I want to read it" the wish explains the denial.
    let is_reason = (clause.role == Role::Myself || Phrases("i_want").starts(&clause.words))
        && previous.is_some_and(Clause::denies_git);
    let words = request::before_reason(&clause.words);
    if words.is_empty() && !Phrases("if when once until unless only").is_in(&clause.words) {
        return false;
    }
    let words = if words.is_empty() { &clause.words } else { words };
    let wish = Phrases("i|we_want|need i'd_like хочу").strip(clause.body());
    let is_wish =
        wish.is_some_and(|wish| !Phrases("to it this that them the_commit|push это").is_in(&wish[..1.min(wish.len())]));
    let is_job = (is_wish || matches!(clause.role, Role::Order | Role::Request | Role::FollowUp))
        && !Phrases("do_it|this|that делай сделай_это").starts(clause.body());
    // In "no push until I say so", "tell me if it builds" and "the app hangs when it starts" the condition is not on
    // the request.
    let has_own_condition = clause.denies_git()
        || clause.role == Role::Aside
        || (clause.role == Role::Order
            && Phrases("if_there|needed|necessary|any если_есть|надо|нужно").is_in(&words[1..]))
        || Phrases("пока_не_сломали|сломалось|забыли|забыл|потеряли пусть").starts(words)
        || Phrases("tell|ask_me_if|whether let_me_know_if разрули_конфликты resolve|fix_conflicts_if")
            .starts(clause.body())
        || (is_own_topic(clause) && Phrases("crashes freezes hangs panics виснет зависает крашится").is_in(words));
    // In "a way to tell if two overlap" the word means "whether".
    let is_whether = Phrases("to_tell|check|know|see|detect|determine_if to_find_out_if").is_in(words) && is_job;
    let is_conditional = if has_own_condition || is_whether {
        false
    } else if is_job {
        opens_condition(clause) || Phrases("if unless если").is_in(words)
    } else if is_own_topic(clause) {
        Phrases("if unless when once until если когда").is_in(words)
    } else {
        CONDITION.is_in(words)
    };
    let is_vague_denial = matches!(clause.role, Role::Negation | Role::Myself)
        && !is_reason
        && (words.len() <= 4
            || Phrases("yet now ready don't_want_it|that|this|you").is_in(words)
            || Phrases("i'll i_will let_me").starts(words))
        && !clause.denies_git()
        && !Phrases("we'll_come").starts(words)
        && Phrases("it that this yet now really это этого сам сама надо сейчас").is_in(words);
    let objects = Phrases("but но").is_in(&clause.joints)
        || Phrases("only except только кроме").starts(words)
        || Phrases("not не потом").covers(words);
    // "Leave the rest" narrows the request, and "leave it" withdraws it.
    // "Write a test first" is a job of its own, unless it is set against the request.
    let is_own_job = is_job && !clause.contrasts() && !HESITATION.starts(words) && !Phrases("show покажи").is_in(words);
    let narrows = Phrases("leave_the|my|everyone|me to_leave on_the_first none_of_the not_the только_*_не_добавляй|бери|коммить|трогай только_отдельно|отдельным|без only_separately leave_.._out|alone|unmerged оставь_остальное|обе|прежним").is_in(words);
    let is_ordering = Phrases("*_first *_*_first").covers(words) && clause.role == Role::Unknown;
    let is_other_denial = clause.denies_git() && words.last().is_some_and(|last| last == "though");
    let hesitates =
        HESITATION.is_in(words) && !is_other_denial && !is_ordering && !is_reason && !is_own_job && !narrows;
    is_conditional || is_vague_denial || hesitates || (objects && !narrows && !clause.denies_git())
}

/// Whether a clause has a subject of its own, as in "Anders doesn't read past the first paragraph". One that bears on
/// the request starts with its doubt, points back, or speaks of git or of the person.
fn is_about_something_else(clause: &Clause, previous: Option<&Clause>) -> bool {
    let words = clause.body();
    let pointer = Phrases("it that this them do so me i i'm i'll i've we you yet это этого я мне меня мой моего моей");
    let has_own_object =
        Phrases("leave_a|an ignore_the_*_warning|warnings|error|errors оставь_todo|комментарий").starts(words);
    let opens_with_doubt = opens_condition(clause)
        || (HESITATION.starts(words) && !has_own_object)
        || (clause.contrasts() && previous.is_none_or(|it| it.role != Role::Unknown))
        || NEGATION.starts(words)
        || Phrases("except кроме").starts(words);
    // In «напиши, что это временно, пока не найдём утечку» the condition is that of the words before it.
    let hangs_on_a_remark = opens_condition(clause)
        && !clause.contrasts()
        && previous.is_some_and(|it| it.role == Role::Unknown && Phrases("что that").starts(&it.words));
    // "Anna has to approve first" is a condition in the form of a statement.
    if Phrases("has|have|needs|need_to must should nothing должен должна должно должны нужно надо ничего").is_in(words)
        || words.last().is_some_and(|last| last == "first")
    {
        return false;
    }
    let names_git = Action::git().any(|action| action.mentions().is_in(words));
    let is_no_time =
        Phrases("пока_как|без|драфтом|черновиком пока_опять|снова_не_* иначе_это|его|ее|их после_него|нее|них")
            .starts(words);
    let is_other_deed = clause.role == Role::Myself
        && Phrases("deploy* redo revisit retry investigate деплой* задеплою пайплайн*").is_in(words)
        && !names_git;
    let is_remark = clause.role == Role::Negation
        && clause.is_joined()
        && previous.is_some_and(|it| it.role == Role::Unknown)
        && !opens_with_doubt
        && !names_git;
    hangs_on_a_remark
        || is_no_time
        || is_other_deed
        || is_remark
        || (words.len() > 2 && !opens_with_doubt && !pointer.is_in(words) && !names_git)
}

/// In "push, the warnings were there before us" the time is not that of the request.
fn is_own_topic(clause: &Clause) -> bool {
    let points_back = Phrases("it that this mean do это этого").is_in(&clause.words);
    clause.words.len() > 3 && !opens_condition(clause) && (!points_back || clause.denies_git())
}

pub fn opens_condition(clause: &Clause) -> bool {
    let is_praise = Phrases("otherwise_good|fine|ok|lgtm|great").starts(&clause.words);
    (CONDITION.starts(clause.body()) || CONDITION.starts(&clause.words)) && !is_praise
}

/// Whether a request's own words make it wait. "Commit before you go on" makes something else wait.
pub fn puts_off(words: Words) -> bool {
    // In "open a PR so they can look tomorrow" the time belongs to the reason.
    let words = words
        .split(|word| ["so", "because", "for", "чтобы"].contains(&word.as_str()))
        .find(|part| !part.is_empty())
        .unwrap_or_default();
    // In «спрячь пока правки» and "one commit each" these words are no time.
    let is_other = |at: usize| {
        Phrases("before each every").starts(&words[at..])
            || words[at - 1] == "named"
            || (words[at] == "пока" && !Phrases("не").is_in(words))
    };
    (0..words.len()).any(|at| CONDITION.starts(&words[at..]) && (at == 0 || !is_other(at)) && words[at..] != ["after"])
}

pub fn hesitates(clause: &Clause) -> bool {
    // "Skip them" says what the code is to do, and "skip it" may call the job off.
    let is_about_code = Phrases("skip_them|those").starts(clause.body());
    let says_no = matches!(clause.role, Role::Retraction | Role::Negation | Role::Myself);
    (says_no && !is_about_code) || HESITATION.is_in(&clause.words)
}
