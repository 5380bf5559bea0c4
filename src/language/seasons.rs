//! The seasons of the northern hemisphere, as meteorologists count them: in whole months.

use super::lexicon::WordList;

#[derive(Clone, Copy)]
pub struct Season([i8; 3]);

const SEASONS: [(WordList, Season); 4] = [
    (WordList::Winter, Season([12, 1, 2])),
    (WordList::Spring, Season([3, 4, 5])),
    (WordList::Summer, Season([6, 7, 8])),
    (WordList::Autumn, Season([9, 10, 11])),
];

impl Season {
    /// The season that a folded word names, given the one before it.
    pub fn named(previous: &str, word: &str) -> Option<Self> {
        let (_, season) = SEASONS.iter().find(|(names, _)| names.contains(word))?;
        // « Été » is also "been".
        WordList::BeforeSeason.contains(previous).then_some(*season)
    }

    pub fn months(self) -> [i8; 3] {
        self.0
    }
}
