//! What a person's prompt plainly asks for, in English and Russian.
//!
//! Most prompts are an arbitrary job and a git request, so a strong request stands among unknown words unless there is
//! a sign against it. A wrong `Yes` acts in the person's name, so a weak one needs neighbours that the grammar knows.
//! The grammar knows git's own verbs, and `classifier` reads the other ways to ask for git work.
//!
//! This crate is internal to Gatewalk. Its API changes without notice.

mod action;
mod assent;
mod claim;
mod classifier;
mod clause;
mod context;
mod describing;
mod doubt;
mod go_ahead;
mod hints;
mod history;
mod object;
mod offer;
mod pasted;
mod phrases;
mod planning;
mod reach;
mod request;
mod role;
mod sentence;
mod shape;
mod steps;
#[cfg(test)]
mod tests;
mod ticket;
mod tokens;

use std::collections::{BTreeMap, BTreeSet};

use action::Action;
use gatewalk_shell::GitKind;
pub use hints::asks_a_question;
pub use offer::offered_git;
pub use ticket::{TicketRequest, TicketWork, offered_ticket_work, ticket_number};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Request {
    /// The git work that is, or may be, asked for.
    git: BTreeMap<GitKind, Asked>,
    /// The git work that they ask for once the checks pass, as in "commit when green".
    pub once_green: BTreeSet<GitKind>,
    /// The git work that the words forbid, so that nothing else implies it.
    forbidden: Vec<GitKind>,
    pub forces_push: bool,
    /// The local work that an order in the person's own words may need, and that the agent may choose from.
    pub leaves_open: BTreeSet<GitKind>,
    pub tickets: TicketRequest,
    /// There is work that has no commit yet: the prompt gives a job that changes files, or nothing else awaits a push.
    pub has_work_to_commit: bool,
    /// The merge or tag that they ask for is of the work in hand.
    pub lands_work: bool,
    /// They tell the agent to put work on a branch, where only a commit keeps it.
    moves_work: bool,
    /// The branch that they want deleted is a remote's too.
    deletes_on_a_remote: bool,
    /// The words speak of a branch, and ask for something that the grammar does not know.
    speaks_of_git: bool,
    /// Any git work that they do not forbid is worth a question to the person.
    may_ask_more: bool,
    /// They tell the agent to put the work in hand aside, or to come back to it.
    sets_work_aside: bool,
    /// The words say no to some git work, or keep it for the person.
    pub holds_git_back: bool,
    /// They say no to something, ask a question, or tell the agent to wait.
    pub hesitates: bool,
    /// It opens with a yes, and has no reservation, as in "yes, switch to main".
    pub confirms: bool,
    /// The person says that an edit is their own, as in "that file is mine".
    pub claims_edits: bool,
    /// The prompt is nothing but assent.
    pub assents: bool,
    /// It says to go ahead, and adds an order with no reservation, as in "yes, go. Add a changelog line too".
    pub goes_ahead: bool,
    /// "Just do it, no plan".
    pub skips_planning: bool,
    /// The words may ask for git work of another kind, such as a reset.
    pub hints_at_other_git: bool,
    /// They may ask to undo an edit.
    pub hints_at_undoing: bool,
}

impl Request {
    /// Whether these words can approve or allow anything.
    pub fn grants(&self) -> bool {
        let asks_for_git = self.git.values().any(|asked| *asked == Asked::Yes)
            || !self.leaves_open.is_empty()
            || !self.once_green.is_empty();
        self.assents
            || self.goes_ahead
            || self.skips_planning
            || self.claims_edits
            || asks_for_git
            || !self.tickets.writes.is_empty()
    }

    pub fn asks_for(&self, kind: GitKind) -> Asked {
        self.git.get(&kind).copied().unwrap_or_default()
    }

    /// How surely `kind` is asked for, by its name or as a step that something else cannot do without.
    pub fn with_what_it_needs(&self, kind: GitKind) -> Asked {
        use GitKind::{Amend, Branch, CherryPick, Commit, DeleteBranch, Merge, Pull, PullRequest, Push, Rebase, Tag};
        let any = |kinds: &[GitKind]| kinds.iter().map(|kind| self.asks_for(*kind)).max().unwrap_or_default();
        let needed = match kind {
            // "Fix it and push" cannot be done without a commit, but a bare "push" may leave other edits alone.
            Commit if self.has_work_to_commit && self.asks_for(Amend) == Asked::No => {
                any(&[PullRequest, Push, Merge, Tag])
            }
            Commit if self.moves_work && any(&[Branch]) == Asked::Yes => Asked::Yes,
            Commit => any(&[PullRequest]).max(any(&[Push, Merge, Tag, Amend]).min(Asked::Perhaps)),
            Branch => any(&[PullRequest, Merge, Rebase, CherryPick, DeleteBranch]),
            // A remote may lose a branch only once it has the merge.
            Push if self.deletes_on_a_remote && any(&[Merge]).min(any(&[DeleteBranch])) == Asked::Yes => Asked::Yes,
            Push => any(&[PullRequest]),
            Pull if self.forbidden.contains(&Pull) => any(&[Merge, Rebase]),
            // A push may need one, but only of the branch's own upstream, which the words cannot tell.
            Pull => any(&[Merge, Rebase]).max(any(&[Push, PullRequest]).min(Asked::Perhaps)),
            // Git refuses these while uncommitted edits are in the way.
            GitKind::Stash => any(&[Branch, Pull, Merge, Rebase, CherryPick]),
            _ => Asked::No,
        };
        // Nothing is lost by a switch or a stash, so beside a plain request a sign of one is enough.
        let is_hinted =
            matches!(kind, Branch if self.speaks_of_git) || matches!(kind, GitKind::Stash if self.sets_work_aside);
        let is_sure = self.git.values().any(|asked| *asked == Asked::Yes);
        let needed = if is_hinted && is_sure { Asked::Yes } else { needed };
        let (least, most) = match self.forbidden.contains(&kind) {
            true => (Asked::No, Asked::Perhaps),
            false => (if self.may_ask_more { Asked::Perhaps } else { Asked::No }, Asked::Yes),
        };
        self.asks_for(kind).max(needed.clamp(least, most))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Asked {
    #[default]
    No,
    /// The words may be a request, so the host's dialog should ask.
    Perhaps,
    Yes,
}

/// Reports only what was said: a pull request implies no push, and a push no commit.
pub fn read(prompt: &str) -> Request {
    let text = pasted::without_marked(prompt);
    let mut request = read_sentences(&sentence::split(&text));
    if let Some(if_green) = sentence::split_as_if_green(&text).map(|sentences| read_sentences(&sentences)) {
        let waits = |kind: &GitKind| {
            if_green.with_what_it_needs(*kind) == Asked::Yes && request.with_what_it_needs(*kind) != Asked::Yes
        };
        request.once_green = Action::KINDS.into_iter().map(|(_, kind)| kind).filter(waits).collect();
    }
    Request { assents: assent::is_whole(prompt), ..request }
}

/// What the classifier sees of a prompt, for training it.
pub fn pieces(prompt: &str) -> Vec<Vec<String>> {
    classifier::pieces::of(sentence::split(&pasted::without_marked(prompt)).iter())
}

fn read_sentences(sentences: &[sentence::Sentence]) -> Request {
    let asked = |action| context::asked(action, sentences);
    let own = || sentence::own_clauses(sentences);
    let git = Action::KINDS.into_iter().map(|(action, kind)| (kind, asked(action)));
    let forbidden = Action::KINDS
        .into_iter()
        .filter(|(action, _)| own().any(|clause| clause.denies(*action) && clause.forbids(*action)));
    let mut git: BTreeMap<_, _> = git.filter(|(_, asked)| *asked != Asked::No).collect();
    let mut leaves_open = classifier::read(sentences, &mut git);
    let is_asked = |kind| git.get(&kind) == Some(&Asked::Yes);
    leaves_open.extend(steps::left_open(sentences, is_asked));
    // Git refuses a switch while uncommitted edits are in the way.
    if leaves_open.contains(&GitKind::Branch) && !own().any(|it| it.denies(Action::Stash)) {
        leaves_open.insert(GitKind::Stash);
    }
    let speaks_of_git = hints::at_a_branch(sentences);
    // Beside a request of git, the words that were not understood may be another.
    let may_ask_more = speaks_of_git
        || hints::at_any_git(sentences)
        || (!git.is_empty() && own().any(|clause| clause.role == role::Role::Unknown));
    // The branch may be a remote's, or not merged.
    let deletes_a_branch = git.contains_key(&GitKind::DeleteBranch);
    Request {
        speaks_of_git,
        moves_work: own().any(hints::puts_work_on_a_branch),
        deletes_on_a_remote: own().skip_while(|it| !hints::may_delete_a_branch(it)).any(hints::names_a_remote),
        lands_work: own().any(hints::lands_work),
        tickets: ticket::asked(sentences),
        leaves_open,
        forces_push: is_asked(GitKind::Push) && own().any(hints::forces_a_push),
        confirms: assent::opens(sentences, git.values().any(|asked| *asked == Asked::Yes)),
        claims_edits: claim::is_made(sentences),
        sets_work_aside: hints::at_a_stash(sentences) || (speaks_of_git && own().any(hints::carries_work_over)),
        hesitates: own().any(doubt::hesitates) || sentences.iter().any(reach::is_asking),
        holds_git_back: own().any(clause::Clause::denies_git),
        git,
        may_ask_more,
        forbidden: forbidden.map(|(_, kind)| kind).collect(),
        has_work_to_commit: own().any(|clause| clause.gives_job() && !hints::discards(clause)),
        goes_ahead: go_ahead::is_given(sentences),
        skips_planning: asked(Action::SkipPlanning) == Asked::Yes,
        hints_at_undoing: hints::at_undoing(sentences),
        hints_at_other_git: may_ask_more || deletes_a_branch || hints::at_other_git(sentences),
        ..Request::default()
    }
}
