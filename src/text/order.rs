//! Stable sorting that is compiled once. The standard library's is compiled anew for each type and closure, which
//! made an eighth of this crate's code. It is faster, so it stays where a profile shows a sort.

use std::cmp::Ordering;
use std::vec;

/// As `sort_by` and `sort_by_key`.
pub trait Order<T> {
    fn order_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }
}

impl<T> Order<T> for [T] {
    fn order_by(&mut self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        for (place, other) in swaps(self.len(), &mut |a, b| compare(&self[a], &self[b])).into_iter().enumerate() {
            self.swap(place, other);
        }
    }
}

/// As `sorted`, `sorted_by` and `sorted_by_key` of itertools.
pub trait Ordered: Iterator + Sized {
    fn ordered_by(self, compare: impl FnMut(&Self::Item, &Self::Item) -> Ordering) -> vec::IntoIter<Self::Item> {
        let mut items: Vec<_> = self.collect();
        items.order_by(compare);
        items.into_iter()
    }

    fn ordered_by_key<K: Ord>(self, mut key: impl FnMut(&Self::Item) -> K) -> vec::IntoIter<Self::Item> {
        self.ordered_by(|a, b| key(a).cmp(&key(b)))
    }

    fn ordered(self) -> vec::IntoIter<Self::Item>
    where
        Self::Item: Ord,
    {
        self.ordered_by(Ord::cmp)
    }
}

impl<I: Iterator> Ordered for I {}

/// For each place in turn, the one to swap it with. Empty if the items are in order.
fn swaps(count: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> Vec<usize> {
    if (1..count).all(|place| compare(place - 1, place).is_le()) {
        return Vec::new();
    }
    let mut sources = Vec::from_iter(0..count);
    sources.sort_by(|&a, &b| compare(a, b));
    for place in 0..count {
        // An earlier swap has moved that item on.
        while sources[place] < place {
            sources[place] = sources[sources[place]];
        }
    }
    sources
}

#[cfg(test)]
mod tests {
    use super::*;
    use itertools::Itertools;

    #[test]
    fn it_agrees_with_the_standard_sort_on_ties_too() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in (0..100).chain([5000]) {
            let items = (0..count).map(|place| (random.u8(..9), place)).collect_vec();
            let ordered = items.iter().ordered_by_key(|(key, _)| key).collect_vec();
            assert_eq!(ordered, items.iter().sorted_by_key(|(key, _)| key).collect_vec());
        }
    }
}
