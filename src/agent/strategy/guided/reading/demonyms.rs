//! The stored places that an adjective stands for, as « toulousains » does for `Toulouse`.

use super::Text;
use crate::agent::view::name_words;
use crate::domain::text::Word;
use crate::language::lexicon::WordList;
use crate::language::spelling::key;
use crate::source::values::StoredValue;

/// A shorter root matches by accident.
const MIN_ROOT_BYTES: usize = 3;
/// What the name of a place may have after the root of its adjective, as `Nantes` has after that of « nantais ».
const PLACE_ENDINGS: [&str; 4] = ["", "e", "es", "ie"];

pub fn places(text: &Text, word: &Word) -> Vec<StoredValue> {
    let knowledge = text.knowledge;
    if knowledge.vocabulary.has_word(&word.folded) {
        return Vec::new();
    }
    let names = roots(&word.folded)
        .into_iter()
        .filter(|root| root.len() >= MIN_ROOT_BYTES)
        .flat_map(|root| PLACE_ENDINGS.map(|ending| format!("{root}{ending}")));
    let mut places: Vec<_> = names
        .flat_map(|name| knowledge.values.with_key(&key(&name)))
        .collect();
    // « Julien » is not the adjective of `Julie`.
    places.retain(|place| WordList::PlaceColumn.contains_any(name_words(&place.column)));
    places
}

/// What is left of an adjective without its suffix, in each way that it may have been formed.
fn roots(adjective: &str) -> Vec<&str> {
    let mut irregular = WordList::IrregularDemonym.words().iter();
    let listed = irregular.find_map(|pair| {
        let (start, place) = pair.split_once('_')?;
        adjective.starts_with(start).then_some(place)
    });
    if let Some(place) = listed {
        return vec![place];
    }
    let suffixes = WordList::DemonymSuffix.words().iter();
    let mut roots = Vec::new();
    for root in suffixes.filter_map(|suffix| adjective.strip_suffix(suffix)) {
        roots.push(root);
        // As in « lyonnais » and « strasbourgeois ».
        if root.ends_with("nn") || root.ends_with("ge") {
            roots.push(&root[..root.len() - 1]);
        }
    }
    roots
}
