//! Says which item of the old side became which item of the new one.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use crate::code::source::likeness;

/// An item is compared with no more than this many others, which keeps the cost linear.
const MAX_CANDIDATES: usize = 48;

/// Items are indexes. Each step pairs some of those that are still `gone` and `fresh`.
pub struct Pairing {
    pub gone: Vec<usize>,
    pub fresh: Vec<usize>,
}

impl Pairing {
    /// Pairs the items that have equal keys, in order.
    pub fn by_key<K: Hash + Eq>(&mut self, old: impl Fn(usize) -> K, new: impl Fn(usize) -> K) -> Vec<(usize, usize)> {
        if self.gone.is_empty() || self.fresh.is_empty() {
            return Vec::new();
        }
        let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::new();
        self.fresh.iter().for_each(|fresh| waiting.entry(new(*fresh)).or_default().push_back(*fresh));
        let pairs = self.gone.iter().filter_map(|gone| Some((*gone, waiting.get_mut(&old(*gone))?.pop_front()?)));
        self.remove(pairs.collect())
    }

    /// Pairs the items whose vocabularies are at least so alike, the most alike first.
    pub fn by_likeness(
        &mut self,
        least: f64,
        old: impl Fn(usize) -> Vec<u64>,
        new: impl Fn(usize) -> Vec<u64>,
    ) -> Vec<(usize, usize)> {
        if self.gone.is_empty() || self.fresh.is_empty() {
            return Vec::new();
        }
        let fresh_words: Vec<_> = self.fresh.iter().map(|fresh| new(*fresh)).collect();
        let mut scores = Vec::new();
        for (row, gone) in self.gone.iter().enumerate() {
            let words = old(*gone);
            let middle = row * self.fresh.len() / self.gone.len();
            let first = middle.saturating_sub(MAX_CANDIDATES / 2).min(self.fresh.len().saturating_sub(MAX_CANDIDATES));
            let near = fresh_words.iter().enumerate().skip(first).take(MAX_CANDIDATES);
            scores
                .extend(near.map(|(column, other)| (likeness(&words, other), row, column)).filter(|it| it.0 >= least));
        }
        scores.sort_by(|one, other| other.0.total_cmp(&one.0));
        let (mut rows, mut columns) = (vec![false; self.gone.len()], vec![false; self.fresh.len()]);
        let mut pairs = Vec::new();
        for (_, row, column) in scores {
            if !rows[row] && !columns[column] {
                (rows[row], columns[column]) = (true, true);
                pairs.push((self.gone[row], self.fresh[column]));
            }
        }
        pairs.sort_unstable();
        self.remove(pairs)
    }

    fn remove(&mut self, pairs: Vec<(usize, usize)>) -> Vec<(usize, usize)> {
        let (mut old, mut new): (Vec<_>, Vec<_>) = pairs.iter().copied().unzip();
        old.sort_unstable();
        new.sort_unstable();
        self.gone.retain(|gone| old.binary_search(gone).is_err());
        self.fresh.retain(|fresh| new.binary_search(fresh).is_err());
        pairs
    }
}
