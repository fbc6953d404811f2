//! The words for what git works on: changes, files and branches.

use super::phrases::{Phrases, Words};

const PRONOUN: Phrases = Phrases(
    "it this that this|that_one mine just|only_this|that|these|those these those them the_lot everything all all_of_it|this|that both both_of_them|those|these \
     the_rest what_you|we_have|did|changed what's_staged|there|left|done the_files_you_touched|changed|edited \
     only_the_files_you_touched|changed|edited это это_дело все обе оба его ее их остальное что_есть как_есть то текущее",
);
/// How an object starts, whatever it goes on with.
pub const OBJECT: Phrases =
    Phrases("the this that these those my our your it us all everything what whats what's whatever whatever's");
const DETERMINER: Phrases = Phrases(
    "the this that these those my your our all both only just current latest staged local last new two three \
     эти те два три этот эту это мои свои наши все только текущие текущую последние последний",
);
const WORK: Phrases = Phrases(
    "mess change changes fix fixes work edits diff patch refactor refactoring cleanup rename commit commits branch tag \
     tags изменения правки правку фикс исправление исправления рефакторинг работу задачу коммит коммита коммиты ветку \
     тег",
);
/// What can be committed, and would be pushed in other senses too.
const FILES: Phrases = Phrases(
    "file files code tests docs readme result progress lockfile changelog migration folder bit part example removal \
     bump update stuff fixtures snapshots updates config script файл файлы код тесты результат ридми",
);
const TRUNK: Phrases = Phrases("<trunk>");
const BRANCH_PREFIX: Phrases = Phrases("<side-branch>");
const THIS_BRANCH: Phrases =
    Phrases("this|my|the_branch the_current|same_branch эту|текущую|мою_ветку ту|эту_же_ветку ветку текущую");

const BRANCH_NOUN: Phrases = Phrases("branch ветку ветке ветки бранч");

/// What follows "it" or "everything".
pub fn after_pronoun(words: Words<'_>) -> Option<Words<'_>> {
    Some(PRONOUN.skip(words)).filter(|rest| rest.len() < words.len())
}

/// What follows "the parser fix".
pub fn after_work(words: Words<'_>) -> Option<Words<'_>> {
    after_described(words, |noun| WORK.strip(noun))
}

/// What follows "the new tests" or "README.md".
pub fn after_files(words: Words<'_>) -> Option<Words<'_>> {
    after_described(words, |noun| FILES.strip(noun).or_else(|| after_file_name(noun)))
}

fn after_described(words: Words<'_>, after_noun: fn(Words) -> Option<Words>) -> Option<Words<'_>> {
    let noun = DETERMINER.skip(words);
    // One or two unknown words may say which work is meant.
    let is_description = |count: &usize| noun.len() < words.len() && !noun.iter().take(*count).any(is_function_word);
    let described = [2, 1].into_iter().filter(is_description).find_map(|count| after_noun(noun.get(count..)?));
    described.or_else(|| after_noun(noun))
}

fn is_function_word(word: &String) -> bool {
    Phrases("to of in on for from with without after before except not no the a all my your в на без после кроме не")
        .starts(std::slice::from_ref(word))
}

fn after_file_name(words: Words<'_>) -> Option<Words<'_>> {
    let (name, rest) = words.split_first()?;
    let (_, extension) = name.rsplit_once('.')?;
    extension.chars().all(|c| c.is_ascii_alphabetic()).then_some(rest)
}

/// What follows words that can only be a branch.
pub fn after_branch_name(words: Words<'_>) -> Option<Words<'_>> {
    let words = Phrases("latest the_latest fresh свежий свежего").skip(words);
    let name = Phrases("the my").skip(words);
    let before_noun = || name.get(1..).and_then(|noun| BRANCH_NOUN.strip(noun));
    let after_noun = || BRANCH_NOUN.strip(name).and_then(|name| after_identifier(name).or_else(|| TRUNK.strip(name)));
    let known = || [TRUNK, BRANCH_PREFIX, THIS_BRANCH].iter().find_map(|names| names.strip(words));
    after_noun().or_else(before_noun).or_else(known)
}

/// What follows the name of a branch that may have to be made.
pub fn after_side_branch(words: Words<'_>) -> Option<Words<'_>> {
    let name = Phrases("the a").skip(words);
    let named = |name| after_identifier(Phrases("called named").skip(name));
    BRANCH_NOUN.strip(name).map_or_else(|| BRANCH_PREFIX.strip(name), named)
}

pub fn after_identifier(words: Words<'_>) -> Option<Words<'_>> {
    Phrases("<name>").strip(words)
}

/// What follows the hash of a commit, or a number.
pub fn after_hash(words: Words<'_>) -> Option<Words<'_>> {
    Phrases("<hash> <number>").strip(words)
}
