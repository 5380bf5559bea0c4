//! A row, as the search for groups sees it.

use crate::import::cell::{Cell, DecimalMark};
use crate::import::grid::roles::Roles;
use crate::import::grid::row::Row;
use crate::import::grid::sums::is_total_of;
use crate::import::grid::total_labels::TotalLabel;
use crate::import::grid::totals::strongest_label;
use crate::language::lexicon::WordList;

pub struct Entry<'a> {
    pub row: &'a Row,
    /// Its place among all the rows.
    pub index: usize,
    /// One for each column of amounts.
    pub figures: Vec<Option<f64>>,
    pub depth: Depth,
    pub total_label: Option<TotalLabel>,
    /// It has a date, a number or a code of its own, as a record does.
    pub has_identifier: bool,
}

/// The head of a group is less deep than its members. The fields are compared in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Depth {
    pub outline_level: u8,
    pub indent: usize,
    /// How many keys it has, up to the last one that is filled.
    pub keys: usize,
    is_not_total: bool,
    pub is_not_bold: bool,
}

impl Depth {
    /// Whether the file's formatting shows it to be less deep than another.
    pub fn is_shown_above(self, other: Self) -> bool {
        self.is_outside(other) || (!self.is_not_bold && other.is_not_bold)
    }

    /// The same without bold type, which marks many other things.
    pub fn is_outside(self, other: Self) -> bool {
        self.outline_level < other.outline_level || self.indent < other.indent
    }
}

impl<'a> Entry<'a> {
    pub fn new(row: &'a Row, index: usize, roles: &Roles, mark: DecimalMark) -> Self {
        let figure = |&column: &usize| match row.cell(column) {
            Cell::Number(number) => Some(number.value(mark)),
            _ => None,
        };
        let has_identifier = roles.dimensions.iter().any(|&column| {
            matches!(
                row.cell(column),
                Cell::Number(_) | Cell::Code | Cell::Moment(_)
            )
        });
        let total_label = strongest_label(row)
            .map(|(label, _)| label)
            .filter(|label| *label != TotalLabel::Average && !has_identifier);
        let last_key = roles
            .keys
            .iter()
            .rposition(|&column| !row.is_empty_at(column));
        Self {
            figures: roles.amounts.iter().map(figure).collect(),
            depth: Depth {
                outline_level: row.style.outline_level,
                indent: usize::from(row.style.indent) + leading_spaces(row),
                keys: last_key.map_or(0, |last| last + 1),
                is_not_total: total_label.is_none(),
                is_not_bold: !row.style.is_bold,
            },
            total_label,
            has_identifier,
            row,
            index,
        }
    }

    /// As « dont export » is.
    pub fn is_part_of_another(&self) -> bool {
        let text = self
            .row
            .first_text()
            .trim_start_matches(['-', ' '])
            .to_lowercase();
        let begins_text =
            |phrase: &&str| text.starts_with(&format!("{} ", phrase.replace('_', " ")));
        self.has_figures() && WordList::OfWhich.words().iter().any(begins_text)
    }

    pub fn has_figures(&self) -> bool {
        self.figures.iter().any(Option::is_some)
    }

    /// For each of its figures, the position of its column among the amounts, and whether it is their sum there.
    pub fn compare<'s>(&'s self, sums: &'s Subtotal) -> impl Iterator<Item = (usize, bool)> + 's {
        let pairs = self.figures.iter().zip(&sums.figures).enumerate();
        pairs.filter_map(|(position, (figure, &sum))| {
            let figure = figure.filter(|&figure| figure != 0.0 || sum != 0.0)?;
            Some((position, is_total_of(figure, sum)))
        })
    }
}

/// A text file indents with spaces. Numbers have them only to line up.
fn leading_spaces(row: &Row) -> usize {
    let first = row
        .filled()
        .next()
        .filter(|&index| *row.cell(index) == Cell::Text);
    let field = first.and_then(|index| row.fields.iter().nth(index));
    field.map_or(0, |text| {
        text.chars()
            .take_while(|letter| letter.is_whitespace())
            .count()
    })
}

/// The sum of some rows.
#[derive(Clone, Default)]
pub struct Subtotal {
    pub figures: Vec<f64>,
    pub terms: usize,
}

impl Subtotal {
    pub fn of(entry: &Entry) -> Self {
        Self {
            figures: entry
                .figures
                .iter()
                .map(|figure| figure.unwrap_or(0.0))
                .collect(),
            terms: 1,
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.figures
            .resize(other.figures.len().max(self.figures.len()), 0.0);
        for (sum, figure) in self.figures.iter_mut().zip(&other.figures) {
            *sum += figure;
        }
        self.terms += other.terms;
    }
}
