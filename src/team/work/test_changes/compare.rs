//! Finds each test, assertion and skip again on the other side of a round, in any file. What is left over has changed.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::Hash;

use super::outline::{Item, Outline};
use super::{TestChange, TestChangeKind as Kind};

/// Two pieces of code are alike if this much of all their words is in both.
const LEAST_SHARED_PERCENT: usize = 50;
/// With more pairs to try than this, code that is only alike is not paired.
const MOST_COMPARISONS: usize = 250_000;

pub fn changes(old: &Outline<'_>, new: &Outline<'_>) -> Vec<TestChange> {
    let mut tests = Pairing::new(&old.tests, &new.tests);
    tests.pair_equal(|test, _| (test.path, test.label, &test.code));
    tests.pair_equal(|test, _| (test.path, test.label));
    tests.pair_equal(|test, _| &test.code);
    tests.pair_equal(|test, _| test.label);
    tests.pair_alike(|_, _| true);
    // An item's test, by its index on the new side.
    let test_of = |item: &Item<'_>, side| match side {
        Side::Old => item.test.and_then(|test| tests.pairs.get(&test).copied()),
        Side::New => item.test,
    };

    let mut assertions = Pairing::new(&old.assertions, &new.assertions);
    // A deleted test's assertions are not listed separately.
    assertions.old.retain(|(_, item)| item.test.is_none_or(|test| tests.pairs.contains_key(&test)));
    assertions.pair_equal(|item, side| (item.path, test_of(item, side), &item.code));
    assertions.pair_equal(|item, _| &item.code);
    let gone = assertions.old.clone();
    assertions
        .pair_alike(|old, new| test_of(old, Side::Old) == new.test && (new.test.is_some() || old.path == new.path));

    let mut skips = Pairing::new(&old.skips, &new.skips);
    skips.pair_equal(|item, side| (item.path, test_of(item, side), &item.code));
    skips.pair_equal(|item, side| (test_of(item, side), &item.code));

    let deleted = tests.old.iter().map(|(_, test)| TestChange::at(Kind::DeletedTest, test));
    let weakened = gone.iter().map(|(index, item)| {
        let is_edited = assertions.pairs.contains_key(index);
        TestChange::at(if is_edited { Kind::ChangedAssertion } else { Kind::RemovedAssertion }, item)
    });
    deleted.chain(weakened).chain(skips.new.iter().map(|(_, skip)| TestChange::at(Kind::NewSkip, skip))).collect()
}

#[derive(Clone, Copy)]
enum Side {
    Old,
    New,
}

/// Each pass takes the pairs that it finds out of `old` and `new`, so the surest pass goes first.
struct Pairing<'a> {
    old: Vec<(usize, &'a Item<'a>)>,
    new: Vec<(usize, &'a Item<'a>)>,
    /// From an old index to a new one.
    pairs: HashMap<usize, usize>,
}

impl<'a> Pairing<'a> {
    fn new(old: &'a [Item<'a>], new: &'a [Item<'a>]) -> Self {
        Self { old: old.iter().enumerate().collect(), new: new.iter().enumerate().collect(), pairs: HashMap::new() }
    }

    fn pair_equal<K: Eq + Hash>(&mut self, key: impl Fn(&'a Item<'a>, Side) -> K) {
        let mut free: HashMap<K, VecDeque<usize>> = HashMap::new();
        for (index, item) in &self.new {
            free.entry(key(item, Side::New)).or_default().push_back(*index);
        }
        for (index, item) in &self.old {
            let partner = free.get_mut(&key(item, Side::Old)).and_then(VecDeque::pop_front);
            self.pairs.extend(partner.map(|partner| (*index, partner)));
        }
        self.drop_paired();
    }

    /// The most alike are paired first.
    fn pair_alike(&mut self, may_pair: impl Fn(&Item<'_>, &Item<'_>) -> bool) {
        if self.old.len() * self.new.len() > MOST_COMPARISONS {
            return;
        }
        let words = |item: &Item<'a>| item.code.iter().copied().collect::<HashSet<&str>>();
        let new_words: Vec<_> = self.new.iter().map(|(_, item)| words(item)).collect();
        let mut candidates = Vec::new();
        for (old_index, old) in &self.old {
            let old_words = words(old);
            for ((new_index, _), words) in self.new.iter().zip(&new_words).filter(|((_, new), _)| may_pair(old, new)) {
                let shared = old_words.intersection(words).count();
                let percent = 100 * shared / (old_words.len() + words.len() - shared).max(1);
                candidates.extend((percent >= LEAST_SHARED_PERCENT).then_some((percent, *old_index, *new_index)));
            }
        }
        candidates.sort_by_key(|(percent, ..)| std::cmp::Reverse(*percent));
        let mut taken = HashSet::new();
        for (_, old, new) in candidates {
            if !self.pairs.contains_key(&old) && taken.insert(new) {
                self.pairs.insert(old, new);
            }
        }
        self.drop_paired();
    }

    fn drop_paired(&mut self) {
        let taken: HashSet<usize> = self.pairs.values().copied().collect();
        self.old.retain(|(index, _)| !self.pairs.contains_key(index));
        self.new.retain(|(index, _)| !taken.contains(index));
    }
}
