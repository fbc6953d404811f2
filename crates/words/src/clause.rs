//! A sentence's clauses, and what each asks for or denies when taken by itself.

use super::action::Action;
use super::doubt::GREEN;
use super::phrases::{Phrases, Words};
use super::request::{self, Fit, IMPERATIVE, LEAD};
use super::role::{self, NEGATION, Role};
use super::{assent, history};

const JOINTS: Phrases = Phrases(", and then but + и а но");
const CONTRAST: Phrases = Phrases("but just only а но просто только");
/// Verbs that start a clause even where the comma was left out.
const RUN_ON: Phrases = Phrases("commit push закоммить закомить коммить запушь пушни пушь коммит пуш");
const URGING: Phrases =
    Phrases("ok okay k alright lgtm cool nice please pls plz just go let's lets time_to давай давайте ок пора");
const ON_TRUNK: Phrases = Phrases("on_<trunk> back_on_<trunk> на_<trunk>");
const OWN_DEED: Phrases = Phrases("закоммичу закомичу запушу");
/// Before a verb, these make it a noun.
const NOUN_MARKER: Phrases = Phrases(
    "the a an this that my your our each every last latest previous first next which what per on of for in from after \
     before about by with merge initial call calls one same bad its empty \
     этот последний предыдущий каждый первый какой мой твой тот на про за в через пустой",
);

pub struct Clause {
    pub words: Vec<String>,
    pub role: Role,
    /// The commas and conjunctions before it.
    pub joints: Vec<String>,
    requests: Vec<(Action, Fit)>,
}

pub fn split(words: Words) -> Vec<Clause> {
    let mut clauses: Vec<Clause> = Vec::new();
    let mut rest = words;
    while !rest.is_empty() {
        let (joints, text) = rest.split_at(rest.len() - JOINTS.skip(rest).len());
        let is_end = |at: &usize| JOINTS.starts(&text[*at..]) || runs_on(&text[..*at], &text[*at..]);
        let end = (0..text.len()).find(is_end).unwrap_or(text.len());
        if end > 0 {
            let follows_merge = clauses.last().is_some_and(|last| last.fit(Action::Merge) == Some(Fit::Strong));
            clauses.push(Clause::new(joints, &text[..end], follows_merge));
        }
        rest = &text[end..];
    }
    // "On master, move the file" says where to work.
    if let [place, job, ..] = &mut clauses[..]
        && job.role == Role::Order
        && ON_TRUNK.covers(place.body())
    {
        place.requests.push((Action::Branch, Fit::Strong));
        place.role = Role::Request;
    }
    clauses
}

fn runs_on(before: Words, next: Words) -> bool {
    // "So" and "just" start a new thought, as in "the token works now so push".
    let is_led = Phrases("so just").strip(next).is_some_and(|next| RUN_ON.starts(next));
    if is_led
        && (!NEGATION.is_in(before) || Phrases("no_need").is_in(before))
        && assent::skip_with(LEAD, before).len() > 2
        && !Phrases("to i we you they it should will can").starts(&before[before.len() - 1..])
    {
        return true;
    }
    if (ON_TRUNK.covers(LEAD.skip(before)) && role::is_order(next)) || (GREEN.covers(before) && RUN_ON.starts(next)) {
        return true;
    }
    let is_next_step = Phrases("потом затем").strip(next).is_some_and(|next| RUN_ON.starts(next));
    if !is_next_step && !RUN_ON.starts(next) {
        return false;
    }
    let before = assent::skip_with(LEAD, before);
    let is_order = role::is_order(before) && !NEGATION.is_in(before);
    let is_lone_verb = before.len() == 1
        && (RUN_ON.starts(before)
            || (is_order && (IMPERATIVE.starts(next) || Phrases("commit_push|and").starts(next))));
    let follows_pronoun = is_order
        && before.len() == 2
        && Phrases("it them").starts(&before[1..])
        && next.get(1).is_some_and(|word| word == "and");
    is_lone_verb || follows_pronoun || (is_next_step && is_order)
}

/// A Russian order may follow its object, as in «фикстуры тоже закоммить».
fn inverted(action: Action, words: Words) -> Option<Fit> {
    let own_verbs = Phrases(
        "закоммить закомить коммить запушь пушни пушь смержи замержи снеси удали застешь создай ревертни зафиксируй",
    );
    let at = (1..words.len().min(7)).find(|at| own_verbs.starts(&words[*at..]))?;
    let (object, verb) = words.split_at(at);
    let is_other = NEGATION.is_in(words)
        || action.other_senses().is_in(words)
        || action.other_fields().is_in(words)
        || Phrases("забыл* хочу хотел* как чтобы пусть дает могу нельзя").is_in(object);
    let is_object = Phrases(
        "<branch> тег теги фикс изменение правку результат тоже все это их его ее мои файлы правки изменения ветку ветки тесты коммит мерж-реквест переименование",
    )
    .is_in(object);
    // In «а tox закоммить» a name in Latin letters says which work is meant.
    let is_name = matches!(Phrases("а").skip(object), [name] if name.starts_with(|c: char| c.is_ascii_alphabetic()));
    if is_name && !is_other && verb == ["закоммить"] {
        return request::fit(action, verb);
    }
    (is_object && !is_other).then(|| request::fit(action, &[&verb[..1], object, &verb[1..]].concat()))?
}

impl Clause {
    fn new(joints: Words, words: Words, follows_merge: bool) -> Self {
        // "Do it without a plan" and "start a branch" begin with words of assent.
        let own = request::INSISTING.skip(words);
        let starts = [LEAD.skip(own), assent::skip_with(LEAD, own)];
        // After "ok" or "time to", even a bare verb is an order.
        let is_urged = URGING.is_in(&words[..words.len() - starts[1].len()]);
        // As the step after a job, "open the PR" asks for a new one.
        let is_next_step =
            Phrases("and then").is_in(joints) && Phrases("open_the_pr|mr open_the_pull_request").covers(starts[0]);
        let fit = |action: Action| {
            let fit =
                starts.iter().find_map(|start| request::fit(action, start)).or_else(|| inverted(action, starts[0]))?;
            Some((action, if (is_urged && fit == Fit::Weak) || is_next_step { Fit::Strong } else { fit }))
        };
        let mut requests: Vec<_> = Action::git().chain([Action::SkipPlanning]).filter_map(fit).collect();
        if follows_merge && history::deletes_it(starts[0]) {
            requests.push((Action::DeleteBranch, Fit::Strong));
        }
        let role = if requests.is_empty() { role::of(words, starts) } else { Role::Request };
        let is_about_place = request::ON_NEW_BRANCH.starts(starts[0]) || Phrases("do_it|this|that").starts(starts[0]);
        if matches!(role, Role::Order | Role::Request) || is_about_place {
            requests.extend(request::as_place(words).map(|fit| (Action::Branch, fit)));
        }
        Self { role, joints: joints.into(), words: words.into(), requests }
    }

    /// Whether it is set against the clause before it, so that a negation does not reach it.
    pub fn contrasts(&self) -> bool {
        CONTRAST.is_in(&self.joints) || CONTRAST.starts(&self.words)
    }

    /// Whether a word joins it to the clause before it, and not just a comma.
    pub fn is_joined(&self) -> bool {
        self.joints.iter().any(|joint| joint != ",")
    }

    pub fn fit(&self, action: Action) -> Option<Fit> {
        self.requests.iter().find(|(asked, _)| *asked == action).map(|(_, fit)| *fit)
    }

    /// The best fit of what it asks of git, other than `action`.
    pub fn other_git_fit(&self, action: Action) -> Option<Fit> {
        Action::git().filter(|other| *other != action).filter_map(|other| self.fit(other)).max()
    }

    /// The words from its verb on.
    pub fn body(&self) -> Words<'_> {
        LEAD.skip(request::INSISTING.skip(&self.words))
    }

    /// Whether its form shows that it is said to the agent, so that it shares no subject with an earlier clause.
    pub fn is_addressed(&self) -> bool {
        IMPERATIVE.starts(assent::skip_with(LEAD, &self.words))
            || IMPERATIVE.starts(self.body())
            || Phrases("please pls plz can|could|would_you|u можешь").is_in(&self.words)
    }

    /// Whether it orders a change, or says how things should be.
    pub fn gives_job(&self) -> bool {
        match self.role {
            Role::Order => !role::is_inquiry(self.body()),
            // A Russian order may follow its place, as in «в README замени слово».
            role => {
                role == Role::Unknown
                    && Phrases("should должен должна должно должны замени добавь исправь поправь поменяй допиши")
                        .is_in(&self.words)
            }
        }
    }

    /// Whether it holds something that only git has, so that its verb can have no other sense.
    pub fn names_git(&self) -> bool {
        request::names_git(&self.words)
            || Phrases("force_push <hash> <branch> the|that|this_commit branches tags ветку").is_in(&self.words)
    }

    /// Whether it is one word that could as well be a noun in a list.
    pub fn is_bare(&self) -> bool {
        Phrases("commit push pr branch merge rebase pull tag stash amend коммит пуш тег коммитить пушить")
            .covers(&self.words)
    }

    /// Whether a request stands somewhere inside it, as in "I think we should commit".
    pub fn hints_at(&self, action: Action) -> bool {
        // In "revert the navbar commit" the commit is the object.
        let takes_a_commit =
            [Action::CherryPick, Action::Revert, Action::Tag, Action::Amend].iter().any(|it| self.fit(*it).is_some());
        if action == Action::Commit && takes_a_commit {
            return false;
        }
        let is_verb = |at: &usize| !NOUN_MARKER.starts(&self.words[at - 1..]);
        let least = if matches!(action, Action::Commit | Action::Push | Action::PullRequest | Action::SkipPlanning) {
            Fit::Weak
        } else {
            Fit::Strong
        };
        let is_inside =
            (1..self.words.len()).filter(is_verb).any(|at| request::fit(action, &self.words[at..]) >= Some(least));
        let other_words = Phrases(match action {
            Action::Commit => {
                "ship_it get_it|this|that_committed check_it|this|that|them_in зафиксируй one_commit checkpoint commit/* \
                 коммитишь на_*_коммита"
            }
            Action::Push => "ship_it force-push force_push commit/push* залей форспушни пушишь",
            Action::Branch => "on_a_new|separate_branch to_a_branch в_новой|отдельной_ветке",
            Action::PullRequest => {
                "need|needs_a_pr opening|filing|creating_a_pr нужен|делаешь_пр|мр|pr|mr \
                 пр|мр|pr|mr_повесь|открой|создай|сделай"
            }
            _ => "",
        });
        is_inside || other_words.is_in(&self.words)
    }

    /// Whether it forbids the action outright, and not just a part or a kind of it.
    pub fn forbids(&self, action: Action) -> bool {
        let is_partial = |at: usize| {
            let rest = &self.words[at + 1..];
            let is_whole =
                Phrases("it this that yet now anything myself это пока ничего сам сама не надо нужно").covers(rest);
            request::fit(action, &self.words[at..]).is_some()
                && !rest.is_empty()
                && !is_whole
                && !Phrases("or until").is_in(rest)
        };
        // Russian often puts what is left out first, as in «рефакторинг пока не коммить».
        let part = self.body().split(|word| word == "не").next().filter(|before| before.len() < self.body().len());
        let is_whole =
            Phrases("это этого его ее их пока ничего вообще все еще только сам сама сейчас больше лучше но а и ты нет");
        let spares_a_part = action == Action::Commit
            && self.words.last().is_some_and(|it| it == "коммить")
            && part.is_some_and(|part| !part.is_empty() && !is_whole.covers(part))
            && !self.rules_out_all();
        !spares_a_part && !Phrases("force force-push").is_in(&self.words) && !(0..self.words.len()).any(is_partial)
    }

    pub fn rules_out_all(&self) -> bool {
        Phrases("anything nothing at_all ничего вообще").is_in(&self.words)
    }

    /// "Commit the rest" sets itself against what was ruled out before it.
    pub fn commits_the_rest(&self) -> bool {
        Phrases("the_rest everything_else the_other|remaining_files|changes остальное остальные").is_in(&self.words)
            && self.fit(Action::Commit).is_some()
    }

    pub fn denies_git(&self) -> bool {
        Action::git().any(|action| self.denies(action))
    }

    pub fn denies(&self, action: Action) -> bool {
        let is_own_deed = OWN_DEED.is_in(&self.words)
            && Phrases(match action {
                Action::Commit => "заком*",
                Action::Push => "запуш*",
                _ => "",
            })
            .is_in(&self.words);
        let is_denial = match self.role {
            Role::Negation | Role::Myself => true,
            Role::Aside | Role::Retraction | Role::Unknown => false,
            Role::Order | Role::FollowUp | Role::Request => self.fit(action).is_none() && NEGATION.is_in(&self.words),
        };
        // "That should not be on this branch" and «ветка больше не нужна» forbid no switch.
        let names_a_move = Phrases(
            "creat* make making cut new separate another extra switch* checkout leave change branching \
             no|without|not|don't|dont_branch|branches no|without_a_branch need_a|any_branch \
             завод* созда* дела* нов* отдельн* переключ* уходи плоди без|никаких_вет* вет*_не_нужна|нужно|надо",
        );
        let is_a_remark = action == Action::Branch && !names_a_move.is_in(&self.words);
        is_denial && !is_a_remark && (action.mentions().is_in(&self.words) || is_own_deed)
    }
}
