//! Chooses the links that connect the parts of a query.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use super::{Link, Unanswerable, View};

pub type Parts = BTreeSet<usize>;

/// A way that repeats no row is preferred to one of the same length that does.
const COST_TO_ONE: usize = 2;
const COST_TO_MANY: usize = 3;

/// A link, followed in one direction.
#[derive(Clone, Copy)]
pub struct Hop<'a> {
    pub from: usize,
    pub to: usize,
    pub link: &'a Link,
    /// A row of `from` can match several of `to`.
    pub is_to_many: bool,
}

/// Links that connect some parts, with one way between any two.
pub struct Route<'a> {
    view: &'a View,
    links: Vec<&'a Link>,
}

fn hop<'a>(view: &View, link: &'a Link, from: usize) -> Option<Hop<'a>> {
    let (to, is_to_one) = if from == link.child {
        (link.parent, link.reference.is_parent_unique)
    } else if from == link.parent {
        let unique = &view.parts[link.child].unique;
        (
            link.child,
            link.reference
                .columns
                .iter()
                .any(|pair| unique.contains(&pair.0)),
        )
    } else {
        return None;
    };
    Some(Hop {
        from,
        to,
        link,
        is_to_many: !is_to_one,
    })
}

/// For each part, the last hop of the cheapest way to it.
fn cheapest_ways(view: &View, start: usize) -> Vec<Option<Hop<'_>>> {
    let mut ways = vec![None; view.parts.len()];
    let mut costs = vec![usize::MAX; view.parts.len()];
    costs[start] = 0;
    let mut pending = BinaryHeap::from([Reverse((0, start))]);
    while let Some(Reverse((cost, part))) = pending.pop() {
        for hop in view.links.iter().filter_map(|link| hop(view, link, part)) {
            let cost = cost
                + if hop.is_to_many {
                    COST_TO_MANY
                } else {
                    COST_TO_ONE
                };
            if cost < costs[hop.to] {
                costs[hop.to] = cost;
                ways[hop.to] = Some(hop);
                pending.push(Reverse((cost, hop.to)));
            }
        }
    }
    ways
}

/// The hops from the start of the ways to a part, the last first.
fn way_to<'a>(ways: &[Option<Hop<'a>>], part: usize) -> Vec<Hop<'a>> {
    std::iter::successors(ways[part], |hop| ways[hop.from]).collect()
}

/// Whether a row of one part can match several rows of another.
pub fn is_to_many(view: &View, from: usize, to: usize) -> bool {
    way_to(&cheapest_ways(view, from), to)
        .iter()
        .any(|hop| hop.is_to_many)
}

/// The parts that are passed on the way from one to another, the latter included, in their order.
pub fn parts_on_the_way(view: &View, from: usize, to: usize) -> Vec<usize> {
    let hops = way_to(&cheapest_ways(view, from), to);
    hops.iter().rev().map(|hop| hop.to).collect()
}

/// The part with the most detailed rows: the one from which the fewest of the others are to-many.
pub fn finest(view: &View, parts: &[usize]) -> Option<usize> {
    parts.iter().copied().min_by_key(|&start| {
        let ways = cheapest_ways(view, start);
        let is_to_many = |part: &&usize| way_to(&ways, **part).iter().any(|hop| hop.is_to_many);
        parts.iter().filter(is_to_many).count()
    })
}

impl<'a> Route<'a> {
    pub fn connecting(view: &'a View, parts: &[usize]) -> Result<Self, Unanswerable> {
        let start = finest(view, parts).unwrap_or_default();
        let ways = cheapest_ways(view, start);
        let mut links: Vec<&Link> = Vec::new();
        for &part in parts.iter().filter(|&&part| part != start) {
            if ways[part].is_none() {
                return Err(Unanswerable(format!(
                    "no key joins {} and {}. Query one of them at a time, or write the join yourself.",
                    view.parts[start].name, view.parts[part].name
                )));
            }
            for hop in way_to(&ways, part) {
                if !links.iter().any(|known| std::ptr::eq(*known, hop.link)) {
                    links.push(hop.link);
                }
            }
        }
        Ok(Self { view, links })
    }

    /// Every hop away from a part, each after the one that leads to it.
    pub fn hops_from(&self, start: usize) -> Vec<Hop<'a>> {
        let mut hops: Vec<Hop> = Vec::new();
        let mut reached = vec![start];
        let mut next = 0;
        while let Some(&part) = reached.get(next) {
            for hop in self
                .links
                .iter()
                .filter_map(|link| hop(self.view, link, part))
            {
                if !reached.contains(&hop.to) {
                    reached.push(hop.to);
                    hops.push(hop);
                }
            }
            next += 1;
        }
        hops
    }
}

/// The part that a hop leads to, and all those behind it.
pub fn behind(hops: &[Hop], part: usize) -> Parts {
    let mut parts = Parts::from([part]);
    for hop in hops {
        if parts.contains(&hop.from) {
            parts.insert(hop.to);
        }
    }
    parts
}
