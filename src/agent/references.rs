//! Under `--privacy schema` the model writes `{{A1}}` where a value goes, and the value is filled in here.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use regex::{Captures, Regex};

use crate::domain::text::{clip, escaped_for_markdown};
use crate::domain::{CellRef, Figure, Language, Origin, Step, Table};
use crate::language::units::Unit;
use crate::render::Translator;
use crate::render::field::{Field, Style};

/// A reference to a whole column lists at most this many values.
const MAX_LISTED_ROWS: usize = 12;
const MAX_CELL_BYTES: usize = 200;
const MAX_LIST_BYTES: usize = 1000;
const COLUMN_LETTERS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZ";

static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    let whole = r"\{\{? *(?:(?<step>[0-9]+):)?(?<column>[A-Z])(?<row>[0-9]*) *\}\}?";
    let malformed_or_unfinished = r"\{\{|\{\z";
    Regex::new(&format!("{whole}|{malformed_or_unfinished}")).expect("a valid pattern")
});

/// As in a spreadsheet, `{{B3}}` is a cell and `{{B}}` is a column. Steps after the first have their number in front,
/// as in `{{2:B3}}`. The arguments count from 0.
pub fn reference(step: usize, column: usize, row: Option<usize>) -> String {
    let mut address = String::new();
    if step > 0 {
        address += &format!("{}:", step + 1);
    }
    address.push(COLUMN_LETTERS[column % COLUMN_LETTERS.len()].into());
    if let Some(row) = row {
        address += &(row + 1).to_string();
    }
    ["{{", &address, "}}"].concat()
}

/// An answer whose references were replaced with their values.
#[derive(Default)]
pub struct Filled {
    pub text: String,
    /// The numbers and dates that were filled in.
    pub figures: Vec<Figure>,
    /// A reference points to no cell, and the text stops there.
    pub is_broken: bool,
    pub replacements: Vec<Replacement>,
}

/// Where a reference was, and where its value is.
pub struct Replacement {
    in_template: Range<usize>,
    in_text: Range<usize>,
}

pub fn fill(template: &str, steps: &[Arc<Step>], language: Language) -> Filled {
    let mut filled = Filled::default();
    let mut copied_up_to = 0;
    let t = Translator(language);
    let mut fields = HashMap::new();
    for captures in REFERENCE.captures_iter(template) {
        let in_template = captures.get_match().range();
        filled.text += &template[copied_up_to..in_template.start];
        copied_up_to = in_template.end;

        let Some(target) = Target::of(&captures, steps) else {
            filled.is_broken = true;
            return filled;
        };
        let start = filled.text.len();
        let fields = fields
            .entry(target.step)
            .or_insert_with(|| t.fields(&steps[target.step]));
        let field = &fields[target.column];
        filled.push_values(&target, field, t);
        // The model cannot know that 0.125 is written 12.5.
        let has_percent_sign =
            Unit::starting(&template[copied_up_to..]).is_some_and(|(unit, _)| unit.is_percent());
        if matches!(field.style, Style::Fraction(_)) && !has_percent_sign {
            filled.text += "\u{a0}%";
        }
        let in_text = start..filled.text.len();
        filled.replacements.push(Replacement {
            in_template,
            in_text,
        });
    }
    filled.text += &template[copied_up_to..];
    filled
}

/// The cells that a reference points to. They all exist.
struct Target<'a> {
    table: &'a Table,
    step: usize,
    column: usize,
    rows: Range<usize>,
    /// The reference is to a column that is too long to list in full.
    has_more_rows: bool,
}

impl<'a> Target<'a> {
    fn of(reference: &Captures, steps: &'a [Arc<Step>]) -> Option<Self> {
        let step = match reference.name("step") {
            Some(number) => index_of(number.as_str(), steps.len())?,
            None => steps.iter().position(|step| has_rows(step))?,
        };
        if !has_rows(&steps[step]) {
            return None;
        }
        let table = &steps[step].table;

        let letter = reference.name("column")?.as_str().bytes().next()?;
        let column = usize::from(letter - b'A');
        if column >= table.columns.len() {
            return None;
        }

        let row_number = reference.name("row")?.as_str();
        let is_whole_column = row_number.is_empty();
        let rows = if is_whole_column {
            0..table.rows.len().min(MAX_LISTED_ROWS)
        } else {
            let row = index_of(row_number, table.rows.len())?;
            row..row + 1
        };
        Some(Self {
            table,
            step,
            column,
            rows,
            has_more_rows: is_whole_column && table.rows.len() > MAX_LISTED_ROWS,
        })
    }
}

fn has_rows(step: &Step) -> bool {
    step.has_result() && !step.nothing_matched
}

/// The index that a number counted from 1 stands for, if a list of that length has it.
fn index_of(number: &str, length: usize) -> Option<usize> {
    let index = number.parse::<usize>().ok()?.checked_sub(1)?;
    if index < length { Some(index) } else { None }
}

impl Filled {
    /// What the model wrote itself: the text with the filled values blanked out, so that offsets stay the same.
    pub fn own_words(&self) -> String {
        let mut text = self.text.clone();
        for Replacement { in_text, .. } in &self.replacements {
            text.replace_range(in_text.clone(), &"_".repeat(in_text.len()));
        }
        text
    }

    /// Turns an offset of the text, outside any filled value, into an offset of the template.
    pub fn in_template(&self, offset: usize) -> usize {
        let previous = self
            .replacements
            .iter()
            .rfind(|replacement| replacement.in_text.end <= offset);
        match previous {
            Some(previous) => previous.in_template.end + (offset - previous.in_text.end),
            None => offset,
        }
    }

    fn push_values(&mut self, target: &Target, field: &Field, t: Translator) {
        let column = &target.table.columns[target.column];
        let value = |row: usize| &target.table.rows[row][target.column];
        let texts: Vec<_> = target
            .rows
            .clone()
            .map(|row| field.text(value(row)))
            .collect();
        let separator = t.list_separator(&texts);
        for (row, text) in target.rows.clone().zip(&texts) {
            let is_last = row + 1 == target.rows.end && !target.has_more_rows;
            if row > target.rows.start {
                self.text += &if is_last {
                    format!(" {} ", t.get("and"))
                } else {
                    separator.into()
                };
            }
            if (column.is_numeric() || column.is_date()) && !value(row).is_null() {
                let cell = CellRef {
                    step: target.step,
                    row,
                    column: target.column,
                };
                self.push_figure(text, cell);
            } else {
                let max_bytes = if value(row).is_array() {
                    MAX_LIST_BYTES
                } else {
                    MAX_CELL_BYTES
                };
                self.text += &escaped_for_markdown(&clip(text, max_bytes));
            }
        }
        if target.has_more_rows {
            self.text += "…";
        }
    }

    fn push_figure(&mut self, text: &str, cell: CellRef) {
        let start = self.text.len();
        self.text += text;
        self.figures.push(Figure {
            range: start..self.text.len(),
            origin: Some(Origin::Cell(cell)),
            ..Figure::default()
        });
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
            "1 February 2020 and — / 12,345.5 and 2.0 / 7"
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
