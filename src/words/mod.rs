//! What a person's prompt plainly asks for, in English and Russian.
//!
//! Most prompts are an arbitrary job and a git request, so a strong request stands among unknown words unless there is
//! a sign against it. A wrong `Yes` acts in the person's name, so a weak one needs neighbours that the grammar knows.

mod action;
mod assent;
mod clause;
mod context;
mod describing;
mod doubt;
mod hints;
mod object;
mod pasted;
mod phrases;
mod reach;
mod request;
mod role;
mod sentence;
#[cfg(test)]
mod tests;
mod tokens;

use action::Action;
pub use hints::offers_git;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Request {
    pub commit: Asked,
    /// Creating a branch, or switching to one.
    pub branch: Asked,
    pub push: Asked,
    pub pull_request: Asked,
    /// The prompt is nothing but assent.
    pub assents: bool,
    /// "Just do it, no plan".
    pub skips_planning: bool,
    /// The words may ask for git work of another kind, such as a rebase or a reset.
    pub hints_at_other_git: bool,
}

impl Request {
    /// Whether these words can approve or allow anything.
    pub fn grants(&self) -> bool {
        self.assents
            || self.skips_planning
            || [self.commit, self.branch, self.push, self.pull_request].contains(&Asked::Yes)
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
    let sentences = sentence::split(&pasted::without_marked(prompt));
    let asked = |action| context::asked(action, &sentences);
    Request {
        commit: asked(Action::Commit),
        branch: asked(Action::Branch),
        push: asked(Action::Push),
        pull_request: asked(Action::PullRequest),
        assents: assent::is_whole(prompt),
        skips_planning: asked(Action::SkipPlanning) == Asked::Yes,
        hints_at_other_git: hints::at_other_git(&sentences),
    }
}
