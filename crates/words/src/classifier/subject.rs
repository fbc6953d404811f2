//! Whether a prompt has a word that a request for git work could turn on. Nearly every such request has one and most other
//! jobs have none, so this keeps the network's stray answers from granting anything.

use crate::phrases::{Phrases, Words};

/// These count anywhere in a word, since Russian verbs take many prefixes.
const STEMS: &str = "commit comit push branch merg rebas stash revert amend squash cherry backport origin review \
    комми коми пуш ветк веток веточ ветв бранч мерж мердж ребей пулл пуль тег стеш стэш реверт аменд сквош черри фиксир реквест";
const WORDS: Phrases = Phrases(
    "git* <branch> <hash> pull* tag tags tagged tagging retag remote upstream fork repo history pr prs mr ship land park \
     shelve aside snapshot checkpoint checkout stage check_.._out switch|go_back get|grab_.._latest \
     send|get|put|throw|bring|catch|sync_.._up send_it version_control shelved my_edits|changes_back pop_it back_.._out последние|свежие_изменения верни_мои слияние гит* ориджин* ремоут* удаленк* сервер* реп* истори* пр мр ревью \
     зале* зали* влей* влив* слей* выложи отправ* подтян* стяни обновись отложи спрячь в_сторону переключ* схлопни",
);

pub fn may_be_git(words: Words) -> bool {
    let checks_in = Phrases("check|checked|checking_.._in").is_in(words) && !Phrases("in_with_me|us").is_in(words);
    checks_in
        || WORDS.is_in(words)
        || words.iter().any(|word| STEMS.split_ascii_whitespace().any(|stem| word.contains(stem)))
}

/// A version alone, as in "bump checkout to v4", asks for no tag.
pub fn may_be_a_tag(words: Words) -> bool {
    let tagging =
        Phrases("tag* retag annotated cut mark label stamp release ship выпус* зарелиз* релиз* помет* отмет* повесь");
    tagging.is_in(words) || words.iter().any(|word| word.contains("тег"))
}

/// A commit and a push are so often followed by a pull request that the network may expect one that nobody has named.
pub fn may_be_a_pull_request(words: Words) -> bool {
    let stems = "request review propos approv merg upstream реквест ревью слияни пиар предлож прув пул";
    Phrases("pr prs pr'* mr mrs offer submit open draft eyes look пр мр *-пр пр-* мр-* pr-* mr-* заявк* посмотр* глян*")
        .is_in(words)
        || words.iter().any(|word| stems.split(' ').any(|stem| word.contains(stem)))
}
