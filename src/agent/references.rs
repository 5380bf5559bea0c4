//! Under `--privacy schema` the model writes `{{A1}}` where a value goes, and the value is filled in here.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use regex::{Captures, Regex};

use crate::domain::text::{clip, escaped_for_markdown};
use crate::domain::{CellRef, Figure, Language, Origin, Step, cell_text};
use crate::language::{calendar, numbers};

const LISTED_ROWS: usize = 12;
const CELL_BYTES: usize = 200;

/// As in a spreadsheet: `{{B3}}` is a cell and `{{B}}` a column. Steps after the first have their number in front.
pub fn reference(step: usize, column: usize, row: Option<usize>) -> String {
    let step = if step == 0 {
        String::new()
    } else {
        format!("{}:", step + 1)
    };
    let row = row.map(|row| (row + 1).to_string()).unwrap_or_default();
    format!(
        "{{{{{step}{}{row}}}}}",
        char::from(b'A' + (column % 26) as u8)
    )
}

#[derive(Default)]
pub struct Filled {
    pub text: String,
    /// The numbers and dates that were filled in.
    pub figures: Vec<Figure>,
    /// Each reference's place in the template, and its value's place in the text.
    pub places: Vec<(Range<usize>, Range<usize>)>,
    /// The text stops at a reference that points to no cell.
    pub is_broken: bool,
}

pub fn fill(template: &str, steps: &[Arc<Step>], language: Language) -> Filled {
    static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
        // The second form is what is left of a reference that is malformed, or still being written.
        Regex::new(r"\{\{? *(?:(?<step>[0-9]+):)?(?<column>[A-Z])(?<row>[0-9]*) *\}\}?|\{\{|\{\z")
            .expect("a valid pattern")
    });
    let (mut filled, mut copied) = (Filled::default(), 0);
    for captures in REFERENCE.captures_iter(template) {
        let place = captures.get_match().range();
        filled.text += &template[copied..place.start];
        let Some((cells, has_more)) = cells(&captures, steps) else {
            return Filled {
                is_broken: true,
                ..filled
            };
        };
        let start = filled.text.len();
        for (index, cell) in cells.into_iter().enumerate() {
            filled.text += if index > 0 {
                list_separator(&steps[cell.step], cell)
            } else {
                ""
            };
            filled.push(&steps[cell.step], cell, language);
        }
        filled.text += if has_more { "…" } else { "" };
        copied = place.end;
        filled.places.push((place, start..filled.text.len()));
    }
    filled.text += &template[copied..];
    filled
}

fn cells(captures: &Captures, steps: &[Arc<Step>]) -> Option<(Vec<CellRef>, bool)> {
    let has_rows = |step: &Arc<Step>| step.has_result() && !step.nothing_matched;
    let step = match captures.name("step") {
        Some(number) => number.as_str().parse::<usize>().ok()?.checked_sub(1)?,
        None => steps.iter().position(has_rows)?,
    };
    let table = &steps.get(step).filter(|step| has_rows(step))?.table;
    let column = Some(usize::from(
        captures.name("column")?.as_str().as_bytes()[0] - b'A',
    ))
    .filter(|&column| column < table.columns.len())?;
    let rows = match &captures["row"] {
        "" => 0..table.rows.len().min(LISTED_ROWS),
        number => number
            .parse::<usize>()
            .ok()
            .filter(|row| (1..=table.rows.len()).contains(row))
            .map(|row| row - 1..row)?,
    };
    let has_more = captures["row"].is_empty() && rows.end < table.rows.len();
    Some((
        rows.map(|row| CellRef { step, row, column }).collect(),
        has_more,
    ))
}

/// Numbers have commas of their own.
fn list_separator(step: &Step, cell: CellRef) -> &'static str {
    if step.table.columns[cell.column].is_numeric() {
        "; "
    } else {
        ", "
    }
}

impl Filled {
    fn push(&mut self, step: &Step, cell: CellRef, language: Language) {
        let (value, column) = (
            &step.table.rows[cell.row][cell.column],
            &step.table.columns[cell.column],
        );
        let date = column
            .is_date()
            .then(|| calendar::in_words(&cell_text(value), language))
            .flatten();
        let start = self.text.len();
        if value.is_null() {
            self.text += "—";
        } else if column.is_numeric() || column.is_date() {
            self.text += &date.unwrap_or_else(|| numbers::cell(value, column, language));
            self.figures.push(Figure {
                range: start..self.text.len(),
                origin: Some(Origin::Cell(cell)),
            });
        } else {
            self.text += &escaped_for_markdown(&clip(&cell_text(value), CELL_BYTES));
        }
    }

    /// The text with the filled values blanked out, which leaves what the model wrote itself, at the same offsets.
    pub fn own_words(&self) -> String {
        let mut text = self.text.clone();
        for (_, value) in &self.places {
            text.replace_range(value.clone(), &"_".repeat(value.len()));
        }
        text
    }

    /// Where an offset of the text, outside any filled value, is in the template.
    pub fn in_template(&self, offset: usize) -> usize {
        self.places
            .iter()
            .rfind(|(_, value)| value.end <= offset)
            .map_or(offset, |(place, value)| place.end + offset - value.end)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::testing::{seeded, step};

    fn steps() -> Vec<Arc<Step>> {
        let rows = json!([["*Metz*", "2020-02-01", 12345.5], ["Pau", null, 2.0]]);
        vec![
            step(&["ville", "jour DATE", "total DOUBLE"], rows).into(),
            step(&["n BIGINT"], json!([[7]])).into(),
        ]
    }

    #[test]
    fn values_are_written_for_the_reader_and_stay_text() {
        let filled = |template, language| fill(template, &steps(), language).text;
        assert_eq!(
            filled("{{A1}}, le {{B1}} : {{ C1 }} €", Language::French),
            "\\*Metz\\*, le 1er février 2020 : 12\u{202f}345,5 €"
        );
        assert_eq!(
            filled("{{B}} / {{C}} / {{2:A1}}", Language::English),
            "1 February 2020, — / 12,345.5; 2 / 7"
        );
    }

    #[test]
    fn a_reference_to_no_cell_is_broken() {
        for template in [
            "{{D1}}",
            "{{A3}}",
            "{{A0}}",
            "{{3:A1}}",
            "{{0:A1}}",
            "{{total}}",
            "{{A1",
            "{{A99999999999999999999}}",
        ] {
            assert!(
                fill(template, &steps(), Language::French).is_broken,
                "{template}"
            );
        }
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn the_models_own_words_map_back_to_its_template(template in r"(\{\{[A-C][12]?\}\}|[é9 ]){0,8}") {
            let filled = fill(&template, &steps(), Language::French);
            for (offset, _) in filled.own_words().match_indices('9') {
                prop_assert!(template[filled.in_template(offset)..].starts_with('9'));
            }
        }
    }
}
