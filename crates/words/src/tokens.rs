//! Splitting a line into words and marks, spelled one way.

use super::phrases::Phrases;

/// Stands for every way to say "at the end of the job", which sounds like a condition and is none.
pub const AFTERWARDS: &str = "afterwards";

/// Idioms, with the words that stand for them. Most would otherwise be read as a condition or a negation.
const IDIOMS: &[(Phrases, &[&str])] = &[
    // Android's fragments have a `commit` of their own, and a changelog's do not.
    (Phrases("changelog|news_fragment|fragments"), &["note"]),
    (
        Phrases(
            "when|once|after_done|finished when|once|after_you're|youre|it's|its|that's|thats_done|finished \
             when|once|after_you|it|that_are|is_done|finished when|once_it's|its|that's|thats_ready|in when|once|after_you_finish \
             once|when|after_you've|youve_fixed|done_it|that when|once_you're|youre_happy_with_it once|when|after_you've|youve_made_the_change|changes \
             at_the_end after_that afterward \
             как|когда_закончишь|доделаешь|сделаешь как|когда_будет_готово в_конце после_этого|чего \
             по_окончании|завершении|готовности",
        ),
        &[AFTERWARDS],
    ),
    (
        Phrases(
            "don't|dont_forget_to do_not_forget_to remember_to make|be_sure_to|you feel_free_to if_you_don't|dont_mind \
             не_забудь|забудьте если_не_сложно|трудно будь_добр|добра",
        ),
        &["please"],
    ),
    (Phrases("no_objections|complaints|problem не_против|возражаю возражений|замечаний_нет без_проблем"), &["ok"]),
    (Phrases("не_мог|могли_бы_ты|вы"), &["можешь"]),
    (Phrases("would|do_you_mind_committing"), &["could", "you", "commit"]),
    (Phrases("would|do_you_mind_pushing"), &["could", "you", "push"]),
    (Phrases("so_you_can_push"), &[",", "git", "push"]),
    (Phrases("check|see_if"), &["check", "whether"]),
    (Phrases("n"), &["and"]),
    (Phrases("while_you're|youre_at_it while_you_are_at_it"), &["also"]),
    (Phrases("так_что"), &[",", "теперь"]),
    (Phrases("commit/push/pr commit/push/open_pr"), &["commit", "and", "push", "and", "open", "a", "pr"]),
    (Phrases("в_гит_и_на_сервер"), &["в", "гит", "и", "запушь"]),
    (Phrases(",|и_все_на|в_origin|ориджин|гитхаб ,_и_все_на|в_origin|ориджин|гитхаб"), &["и", "запушь", "все"]),
    (
        Phrases("without_a_merge_commit without_merge_commits no_merge_commit|commits без_мерж-коммита|мердж-коммита"),
        &["cleanly"],
    ),
    (Phrases("like|as_i_said|asked like|as_i_told_you"), &["please"]),
    (Phrases("коммит_как_обычно|всегда"), &["коммит"]),
    (Phrases(",_отдельный_не_нужен|надо ,_no_need_for_a_new|separate_one"), &[]),
    (Phrases(",_i_don't|dont_want_a_second|new|separate_one ,_i_do_not_want_a_second|new|separate_one"), &[]),
    (Phrases("пиарчик пиар"), &["пр"]),
    (Phrases("все_,_что_накопилось"), &["все"]),
    (Phrases("hold_off_on_pushing"), &["don't", "push"]),
    (Phrases("с_пушем"), &["и", "запушь"]),
    (Phrases("то_,_что все_,_что"), &["то", "что"]),
    (Phrases("commit/push commit+push commit-and-push"), &["commit", "and", "push"]),
    (Phrases("закоммить-запушь коммит-пуш коммит/пуш коммит+пуш"), &["закоммить", "и", "запушь"]),
    (
        Phrases("get_it|this|that|everything_committed_and_pushed get_the|these_changes_committed_and_pushed"),
        &["git", "commit", "and", "git", "push"],
    ),
    (Phrases("comit committ commmit commti"), &["commit"]),
    // Keeping one file out of a commit does not rule the commit out.
    (Phrases("<file>_не_трогай_и_не_коммить <file>_не_коммить"), &["файл", "не", "трогай"]),
    (Phrases("пока_не_трогай"), &["не", "трогай"]),
    (Phrases("i_can_live_with_it|that"), &["fine"]),
    (Phrases("do'nt dont't donot dnot"), &["don't"]),
    (Phrases("psuh puhs"), &["push"]),
    (Phrases("w_/"), &["with"]),
    (Phrases("em"), &["them"]),
    (Phrases("this_morning сегодня_утром"), &["today"]),
    (Phrases("pull_first git_pull_first"), &["git", "pull"]),
    (
        Phrases(
            "commit_as_you_go commit_after_each commit_after_each|every_step|one|task|item|fix committing_after_each \
             после_каждого_коммит после_каждого_*_коммить",
        ),
        &["git", "commit"],
    ),
    (Phrases("commit_each_separately commit_each_one_separately"), &["commit", "separately"]),
    (Phrases("before_and_after до_и_после"), &["comparable"]),
    (Phrases("go_ahead_with_the_commit committing_as_you_go"), &[",", "git", "commit"]),
    (Phrases("go_ahead_with_the_push"), &["git", "push"]),
    (Phrases("go_ahead_and"), &["please"]),
    (Phrases("co_main"), &["checkout", "main"]),
    (Phrases("it|them_if_not it|them_if_missing|needed"), &["it"]),
    (Phrases("если_его|ее|их_нет если_его|ее|их_еще_нет if_it's|they're_missing if_it|they_is|are_missing"), &[]),
    (Phrases("и_ветку_,_и_тег"), &["ветку"]),
    (Phrases("я_же_просил|просила_в_ветке"), &[]),
    (Phrases("пока_в"), &["в"]),
    (Phrases("пока_мои"), &["мои"]),
    (Phrases("пока_все_эти"), &["эти"]),
    (
        Phrases("ship_it|that|this_to_main|master ship_it|that|this_straight|directly_to_main|master"),
        &["commit", "it", "and", "push", "to", "main"],
    ),
    (Phrases("ship_it|that|this_to_origin|github|gitlab"), &["commit", "it", "and", "push", "to", "origin"]),
    (Phrases("это_коммитим это_закоммитить коммит_сделай"), &["закоммить", "это"]),
    // A push that fails is not one that is ruled out.
    (Phrases("пуш_не_проходит|прошел|идет|работает не_пушится не_могу|получается|дает_запушить"), &["пуш", "упал"]),
    (
        Phrases("push_doesn't|didn't|won't_work push_doesn't|didn't|won't_go_through i_can't|cannot|couldn't_push"),
        &["the", "push", "failed"],
    ),
    (Phrases("перезалей"), &["запушь"]),
    (Phrases("ammend"), &["amend"]),
    (Phrases("seperate"), &["separate"]),
    (Phrases("seperately"), &["separately"]),
    (Phrases("evrything everthing"), &["everything"]),
];

pub fn of(line: &str) -> impl Iterator<Item = String> {
    let (mut rest, mut previous) = (line, "");
    std::iter::from_fn(move || {
        let is_apart = rest.starts_with(char::is_whitespace) || previous == "/";
        rest = rest.trim_start_matches(is_ignored);
        let first = rest.chars().next()?;
        let least = if rest.starts_with("->") { 2 } else { first.len_utf8() };
        let least = least.max(length_with_colon(rest, is_apart));
        let (token, after) = rest.split_at(word_length(rest).max(least));
        rest = after;
        let before = std::mem::replace(&mut previous, token);
        let is_joined = ["and", "&"].contains(&before);
        Some(match token {
            // The capital of "Save and Commit" makes it a name, and no list holds it.
            "Commit" | "Push" if is_joined => token.into(),
            "." if after.starts_with("..") => {
                rest = after.trim_start_matches('.');
                "…".into()
            }
            ":" if after.starts_with(')') => ",".into(),
            ";" | "-" | "–" | "—" | "(" => ",".into(),
            "!" | "🎉" | "🔥" | "🙌" | "🥳" | "🤦" => ".".into(),
            "？" => "?".into(),
            "&" => "and".into(),
            "/" if before != "w" => "and".into(),
            _ => token.to_lowercase().replace('ё', "е").replace('’', "'"),
        })
    })
}

/// Spaces, emphasis, closing brackets, and what sets the look of an emoji.
fn is_ignored(c: char) -> bool {
    c.is_whitespace() || matches!(c, '*' | ')' | '\u{fe0f}' | '\u{1f3fb}'..='\u{1f3ff}')
}

/// The length of an address, a qualified name or a Gradle path, whose colon starts no quotation. `is_apart` says that
/// no word ends just before it.
fn length_with_colon(text: &str, is_apart: bool) -> usize {
    let (name, after) = text.split_at(word_length(text));
    let is_module = name.is_empty() && is_apart && after.strip_prefix(':').is_some_and(starts_with_a_letter);
    let is_address = !name.is_empty() && ["://", "::", ":\\"].iter().any(|mark| after.starts_with(mark));
    if !(is_module || is_address) {
        return 0;
    }
    let whole = text.split(|c: char| c.is_whitespace() || c == ',').next().unwrap_or_default();
    whole.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '/').len()
}

fn starts_with_a_letter(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_lowercase())
}

/// Names, paths, flags and calls are one word each, so `editor.commit()` and `pre-push` are no verbs.
fn word_length(text: &str) -> usize {
    // The dots of `./gradlew` and `./...` end no sentence.
    let lead = ["./...", "./", "../"].iter().find(|lead| text.starts_with(**lead)).map_or(0, |lead| lead.len());
    let text = &text[lead..];
    let is_inside = |(at, c): &(usize, char)| {
        let next = &text[at + c.len_utf8()..];
        let joins = "-./'’#:@+(".contains(*c) && next.starts_with(|c: char| c.is_alphanumeric() || c == '-');
        c.is_alphanumeric() || *c == '_' || (joins && (*at > 0 || !":(".contains(*c))) || (*c == '(' && *at > 0)
    };
    lead + text.char_indices().take_while(is_inside).last().map_or(0, |(at, c)| at + c.len_utf8())
}

pub fn without_idioms(mut words: &[String]) -> Vec<String> {
    let mut plain = Vec::new();
    while let Some((first, after)) = words.split_first() {
        match IDIOMS.iter().find_map(|(idioms, meaning)| Some((idioms.strip(words)?, *meaning))) {
            Some((rest, meaning)) => {
                plain.extend(meaning.iter().map(|word| (*word).to_owned()));
                words = rest;
            }
            None => {
                plain.push(first.clone());
                words = after;
            }
        }
    }
    plain
}
