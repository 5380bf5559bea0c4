//! Puts together what the checks found in an answer: for the person, and for the model's history.

use super::references::Filled;
use crate::domain::Figure;
use crate::verify::claims::{self, Sources};

/// Checks the filled text against the hidden rows, for the person alone. The model's own figures keep the verdict that
/// they got without those rows: one that happens to be right was still a guess.
pub fn with_filled_figures(
    own: claims::Checked,
    filled: &Filled,
    sources: &Sources,
) -> claims::Checked {
    let mut checked = claims::check(&filled.text, &filled.figures, sources);
    let mut figures = own.figures;
    for figure in &filled.figures {
        let next = checked
            .figures
            .partition_point(|found| found.range.end <= figure.range.start);
        let found = checked
            .figures
            .get(next)
            .filter(|found| found.range.start < figure.range.end);
        let is_contradicted = found.is_some_and(|found| found.is_contradicted);
        figures.push(Figure {
            origin: figure.origin.filter(|_| !is_contradicted),
            is_contradicted,
            ..figure.clone()
        });
    }
    figures.sort_by_key(|figure| figure.range.start);
    checked.figures = figures;
    checked
}

/// The answer as the model will remember it. An invented figure or a false sentence must not come back as history.
pub fn without_unverified(written: &str, checked: &claims::Checked, filled: &Filled) -> String {
    let unverified = checked
        .figures
        .iter()
        .filter(|figure| figure.origin.is_none());
    let sentences = checked.contradictions.iter().map(|found| &found.range);
    let mut ranges: Vec<_> = sentences
        .chain(unverified.map(|figure| &figure.range))
        .collect();
    ranges.sort_by_key(|range| range.start);
    let mut text = String::new();
    let mut copied_up_to = 0;
    for range in ranges {
        let start = filled.in_template(range.start);
        if let Some(before) = written.get(copied_up_to..start) {
            text += before;
            text += "(unverified)";
        }
        copied_up_to = copied_up_to.max(start + range.len());
    }
    text + written.get(copied_up_to..).unwrap_or_default()
}
