//! Finding the one renaming that explains most of a diff.
//!
//! A removed and an added line of one file are paired if they differ in nothing but names. Each pair votes for the
//! names that it swaps, and the few with the most votes win. So `b = Basket(1)` and `b = Cart(1)` vote for
//! `Basket` → `Cart`. A literal or a keyword gets no vote, but a name that has won is also replaced within strings and
//! comments, where imports and resources spell it.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet, VecDeque};

use gatewalk_sys::diff::{FileDiff, LineKind};
use itertools::Itertools;

/// A class is renamed along with its file, its variables and a few names that are made from it.
const MAX_NAMES: usize = 8;

/// The keywords and the named literals of Kotlin, Java, Swift, Python, JavaScript, Go, Rust and C.
const KEYWORDS: &str = "abstract and as assert async await bool boolean break byte case catch char class const continue \
    def default defer del do double dyn elif else enum except export extends extern false False final finally float fn \
    for from fun func function global go guard if impl implements import in inline instanceof int interface internal is \
    lambda lateinit let long loop match mod mut new nil None nonlocal not null NULL object open or override package pass \
    private protected protocol pub public raise ref return sealed self Self short static struct super suspend switch \
    synchronized this throw throws trait true True try type typeof undefined unsafe use val var void volatile when \
    where while with yield";

/// The new name of each old one.
pub struct Renaming<'a>(HashMap<&'a str, &'a str>);

impl<'a> Renaming<'a> {
    pub fn find(files: &'a [FileDiff]) -> Self {
        let keywords: HashSet<_> = KEYWORDS.split_whitespace().collect();
        let mut votes: HashMap<(&str, &str), usize> = HashMap::new();
        for file in files {
            let moved = file.old.as_deref().zip(file.new.as_deref()).filter(|_| file.is_renamed);
            let moved = moved.into_iter().flat_map(|(old, new)| swaps(&[old], &[new], &keywords));
            let [removed, added] = [LineKind::Removed, LineKind::Added]
                .map(|kind| file.lines(kind).map(|line| line.text.trim()).collect_vec());
            moved.chain(swaps(&removed, &added, &keywords)).for_each(|swap| *votes.entry(swap).or_default() += 1);
        }
        let (mut names, mut taken) = (HashMap::new(), HashSet::new());
        for (&(old, new), count) in votes.iter().sorted_by_key(|&(swap, count)| (Reverse(count), swap)) {
            // Two names that trade places, or that become one, change what the code does.
            let is_traded = votes.get(&(new, old)).is_some_and(|back| back * 2 > *count);
            if names.len() < MAX_NAMES && !is_traded && !taken.contains(old) && !taken.contains(new) {
                taken.extend([old, new]);
                names.insert(old, new);
            }
        }
        Self(names)
    }

    pub fn apply(&self, line: &str) -> String {
        tokens(line).map(|token| *self.0.get(token).unwrap_or(&token)).collect()
    }
}

/// The names that differ between each removed line and the added line of the same shape.
fn swaps<'a>(removed: &[&'a str], added: &[&'a str], keywords: &HashSet<&str>) -> Vec<(&'a str, &'a str)> {
    let (old, new): (HashSet<_>, HashSet<_>) = (removed.iter().collect(), added.iter().collect());
    let mut waiting: HashMap<String, VecDeque<Vec<&str>>> = HashMap::new();
    for (shape, names) in removed.iter().filter(|line| !new.contains(line)).map(|line| split(line, keywords)) {
        waiting.entry(shape).or_default().push_back(names);
    }
    let added = added.iter().filter(|line| !old.contains(line)).map(|line| split(line, keywords));
    let pairs = added.filter_map(|(shape, new)| Some(waiting.get_mut(&shape)?.pop_front()?.into_iter().zip(new)));
    pairs.flatten().filter(|(old, new)| old != new).collect()
}

/// A line without its names and strings, and those names.
fn split<'a>(line: &'a str, keywords: &HashSet<&str>) -> (String, Vec<&'a str>) {
    let (mut shape, mut names, mut quote) = (String::new(), Vec::new(), None);
    for token in tokens(line) {
        match quote {
            Some(open) if token == open => quote = None,
            Some(_) => {}
            None if ["\"", "'", "`"].contains(&token) => quote = Some(token),
            None if token.starts_with(|c: char| is_word(c) && !c.is_numeric()) && !keywords.contains(token) => {
                names.push(token);
                shape.push('\0');
            }
            None => shape += token,
        }
    }
    (shape, names)
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Each word whole, each escape such as `\"` whole, and every other character by itself.
fn tokens(mut line: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = match line.chars().next()? {
            first if is_word(first) => line.find(|c| !is_word(c)).unwrap_or(line.len()),
            '\\' => line.chars().take(2).map(char::len_utf8).sum(),
            first => first.len_utf8(),
        };
        let token;
        (token, line) = line.split_at(end);
        Some(token)
    })
}
