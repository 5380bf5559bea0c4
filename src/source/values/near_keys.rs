//! Narrows the keys that a typed one could be a misspelling of, so that few need an edit distance.

use std::collections::HashMap;

use crate::language::spelling::{MAX_TYPOS, typo_invariant};

/// A typo removes one letter and adds another, at most.
const LETTERS_PER_TYPO: usize = 2;

#[derive(Default)]
pub struct NearKeys {
    /// By what no typo changes, and then by length.
    groups: HashMap<(String, usize), Vec<Member>>,
}

struct Member {
    position: usize,
    letters: u64,
}

impl NearKeys {
    pub fn add(&mut self, key: &str, position: usize) {
        let group = self
            .groups
            .entry((typo_invariant(key), key.chars().count()))
            .or_default();
        group.push(Member {
            position,
            letters: letters(key),
        });
    }

    /// In ascending order. Every key that is within the allowed typos is among them.
    pub fn candidates(&self, typed: &str) -> Vec<usize> {
        let typed_letters = letters(typed);
        let is_near = |member: &&Member| {
            (member.letters ^ typed_letters).count_ones() as usize <= MAX_TYPOS * LETTERS_PER_TYPO
        };
        let length = typed.chars().count();
        let mut group_key = (typo_invariant(typed), 0);
        let mut positions = Vec::new();
        for length in length.saturating_sub(MAX_TYPOS)..=length + MAX_TYPOS {
            group_key.1 = length;
            let members = self.groups.get(&group_key).into_iter().flatten();
            positions.extend(members.filter(is_near).map(|member| member.position));
        }
        positions.sort_unstable();
        positions
    }
}

/// Two bits for each letter, which count it modulo four. Adding or removing a letter changes one bit.
fn letters(key: &str) -> u64 {
    const GRAY_CODE: [u64; 4] = [0b00, 0b01, 0b11, 0b10];
    let mut counts = [0; 32];
    for letter in key.chars() {
        counts[letter as usize % counts.len()] += 1;
    }
    let codes = counts
        .iter()
        .map(|count| GRAY_CODE[count % GRAY_CODE.len()]);
    codes.fold(0, |bits, code| bits << 2 | code)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::language::spelling::typos_between;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(1000))]

        #[test]
        fn no_key_within_the_allowed_typos_is_missed(
            stored in "[abcdß1]{5,16}",
            edits in prop::collection::vec((0_usize..16, 0_usize..2, "[abeß1]?"), 0..4),
        ) {
            let mut typed: Vec<_> = stored.chars().collect();
            for (position, removed, added) in edits {
                let start = position.min(typed.len());
                typed.splice(start..(start + removed).min(typed.len()), added.chars());
            }
            let typed = String::from_iter(typed);
            let mut index = NearKeys::default();
            index.add(&stored, 7);
            prop_assert!(typos_between(&typed, &stored).is_none() || index.candidates(&typed) == [7]);
        }
    }

    #[test]
    fn keys_that_share_a_start_and_a_length_are_mostly_ruled_out() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut index = NearKeys::default();
        for position in 0..100_000 {
            let name: String = (0..8).map(|_| random.lowercase()).collect();
            index.add(&format!("societe{name}"), position);
        }
        assert!(index.candidates("societedurandal").len() < 200);
    }
}
