//! Edits of the scripts and recipes that a check runs.

use std::sync::LazyLock;

use gatewalk_sys::diff::FileDiff;
use gatewalk_sys::text;
use itertools::Itertools;
use regex::Regex;

use crate::excerpt::{Excerpt, Line};
use crate::ledger::Page;
use crate::reach::{self, Reach, RecipeFile};
use crate::{Context, Kind, any_of, paths, recipes, words};

static FORGIVES: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[r"(?-u)\bexit[ (]0\b|\|\| *(?:true\b|:|echo\b)|\bset \+e\b|; *true\b|--passWithNoTests|--exit-zero"])
});

pub struct Scripts<'a> {
    context: &'a Context<'a>,
    /// Following the commands reads files, so it waits for an edit that may be a script's.
    reach: Option<Reach>,
}

impl<'a> Scripts<'a> {
    pub fn new(context: &'a Context) -> Self {
        Self { context, reach: None }
    }

    pub fn judge(&mut self, file: &FileDiff, piece: &Excerpt, page: &mut Page) {
        let Some(path) = file.old.as_deref().filter(|path| may_be_script(path)) else { return };
        let reach = self.reach.get_or_insert_with(|| reach::follow(self.context));
        if let Some(recipe_file) = reach.recipe_files.get(path).filter(|_| file.new.is_some()) {
            judge_recipes(path, recipe_file, piece, page);
        } else if reach.scripts.contains(path) {
            judge_script(file, piece, page);
        }
    }
}

/// A program in one of the languages is the project's own work or a test, unless it is named or placed as a tool.
fn may_be_script(path: &str) -> bool {
    if paths::language(path).is_none() {
        return recipes::is_recipe_file(path)
            || matches!(paths::extension(path), "" | "sh" | "bash" | "zsh" | "rb" | "pl");
    }
    let is_tool =
        |word: &str| matches!(word, "check" | "checks" | "verify" | "validate" | "lint" | "ci" | "run" | "runtests");
    !paths::is_named_as_test(path)
        && (paths::has_folder(path, &["scripts", "script", "tools", "ci", ".ci"])
            || paths::stem(path).split(['_', '-']).any(is_tool))
}

fn judge_script(file: &FileDiff, piece: &Excerpt, page: &mut Page) {
    let is_code = |line: &&Line| {
        line.is_changed
            && !line.text.trim().is_empty()
            && !["#", "//"].iter().any(|it| line.text.trim_start().starts_with(it))
    };
    let [removed, added] = [&piece.old, &piece.new].map(|lines| lines.iter().filter(is_code).collect::<Vec<_>>());
    let [old, new] = [&removed, &added]
        .map(|lines| lines.iter().flat_map(|line| line.text.split_whitespace()).filter(|word| *word != "\\"));
    if old.eq(new) {
        return;
    }
    let [forgave, forgives] =
        [&removed, &added].map(|lines| lines.iter().filter(|line| FORGIVES.is_match(line.text)).collect::<Vec<_>>());
    let (line, detail) = match forgives.get(forgave.len()) {
        Some(line) => (Some(line.number), "a script that the check runs can now hide a failure"),
        None if reach::is_build_wrapper(page.path) => return,
        None if file.new.is_none() => (None, "a script that the check runs was deleted"),
        None => (added.first().or(removed.first()).map(|line| line.number), "a script that the check runs was edited"),
    };
    page.suspect(Kind::CheckScriptEdited, line, detail, Vec::new());
}

fn judge_recipes(path: &str, old: &RecipeFile, piece: &Excerpt, page: &mut Page) {
    let Some(whole) = piece.widened(&old.text) else { return };
    let new = recipes::read(path, &whole.new.iter().map(|line| line.text).join("\n"));
    for name in &old.reached {
        let [before, after] = [&old.recipes, &new].map(|recipes| recipes.get(name));
        // A variable that holds a tool's version is a dependency.
        if before == after
            || words(name).any(|word| word.ends_with("VERSION"))
            || (before.is_none() && !name.starts_with("p"))
        {
            continue;
        }
        let forgives = |recipe: Option<&recipes::Recipe>| {
            recipe.iter().flat_map(|it| &it.commands).filter(|it| FORGIVES.is_match(it) || it.starts_with('-')).count()
        };
        let shown =
            if name == recipes::DEFAULT { "the default target".into() } else { text::code(&text::clip(name, 60)) };
        let what = if forgives(after) > forgives(before) { "can now hide a failure" } else { "was edited" };
        page.suspect(Kind::CheckScriptEdited, None, &format!("{shown}, which the check runs, {what}"), Vec::new());
    }
}
