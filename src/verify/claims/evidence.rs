//! A turn's results, arranged so that a sentence can be bound to their rows and columns.

use std::collections::HashMap;

use super::series::{Series, Tags};
use crate::domain::text::{clip, folded_words};
use crate::domain::{
    CellRef, Column, Filter, FiscalStart, Grain, Operator, Role, Step, Value, cell_number,
    cell_text,
};
use crate::language::calendar;
use crate::language::lexicon::WordList;
use crate::language::stemming::without_inflection;
use crate::language::units::name_words;
use crate::language::when::When;
use crate::sql::analysis::{Analysis, Form, Meaning, Order};
use crate::verify::days::{Days, Length};

/// A longer text is a description, and not a name.
const MAX_NAME_BYTES: usize = 120;
const MIN_ROOT_BYTES: usize = 3;
/// The search for calculations grows with the square of the number of columns.
const MAX_SERIES_IN_RESULT: usize = 60;

#[derive(Clone, Default)]
pub struct Evidence {
    pub results: Vec<Rows>,
    pub series: Vec<Series>,
    pub names: Vec<Name>,
    /// For each name, as [`name_key`] writes it, its indexes in `names`.
    pub by_key: HashMap<String, Vec<usize>>,
    /// The same for each word of a name that has several.
    pub by_word: HashMap<String, Vec<usize>>,
    /// A query numbers its fiscal years by the year in which they end.
    pub numbers_years_by_end: bool,
    /// The start of the company's year and today's date, until a result numbers the quarters in its own way.
    pub fiscal_calendar: Option<(FiscalStart, jiff::civil::Date)>,
}

#[derive(Clone)]
pub struct Rows {
    pub step: usize,
    /// One for each row that was read.
    pub tags: Vec<Tags>,
    /// Other rows exist, which a limit or a cap left out.
    pub is_cut: bool,
    /// It is one row of aggregates, with no groups.
    pub is_summary: bool,
    /// Its figures take in several years, which it does not tell apart.
    pub is_of_all_years: bool,
    /// Its rows are hours of the day.
    pub is_by_hour: bool,
    /// Of the period that its query is about.
    pub length: Option<Length>,
    pub order: Option<Order>,
    /// The values of each column of ranks.
    pub ranks: Vec<Vec<Option<f64>>>,
    /// The dimensions that its rows are named by.
    pub dimensions: Vec<String>,
}

impl Rows {
    /// Whether one label, and no period, tells its rows apart.
    pub fn is_one_list(&self) -> bool {
        self.dimensions.len() == 1 && !self.tags.iter().any(|tags| tags.when.is_set())
    }
}

/// A text that names rows.
#[derive(Clone)]
pub struct Name {
    /// What sort of thing it names: the stored column that it comes from, or else the result's.
    pub dimension: String,
    /// `None` if it comes from a condition.
    pub cell: Option<CellRef>,
    pub is_number: bool,
    /// It stands for a missing value, as « Non renseigné » does.
    pub is_blank: bool,
}

/// A cell of a series.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Point {
    pub series: usize,
    pub row: usize,
}

impl Evidence {
    /// Adds the first `rows` rows of the step at `index`.
    pub fn add(
        &mut self,
        index: usize,
        step: &Step,
        rows: usize,
        meanings: &[Meaning],
        analysis: Option<&Analysis>,
    ) {
        let table = &step.table;
        let rows = if step.nothing_matched {
            0
        } else {
            rows.min(table.rows.len())
        };
        let mut result = Rows {
            step: index,
            tags: vec![Tags::default(); rows],
            is_cut: rows < table.rows.len() || table.truncated || is_cut_by_query(step, analysis),
            is_summary: analysis.is_some_and(|analysis| analysis.is_single_row),
            is_of_all_years: analysis.is_some_and(|analysis| analysis.is_of_all_years),
            is_by_hour: false,
            length: analysis.and_then(|analysis| Days::new(&analysis.filters).length()),
            order: analysis.and_then(|analysis| analysis.order),
            ranks: Vec::new(),
            dimensions: Vec::new(),
        };
        let shifts_forward = |meaning: &Meaning| matches!(meaning.form, Form::DatePart { shift_months } if shift_months > 0);
        self.numbers_years_by_end |= meanings.iter().any(shifts_forward);
        if meanings.iter().any(|meaning| {
            meaning.role == Role::Period(Grain::Quarter) || meaning.is_custom_period()
        }) {
            self.fiscal_calendar = None;
        }
        let mut measures = Vec::new();
        for (column, (definition, meaning)) in table.columns.iter().zip(meanings).enumerate() {
            if is_series(definition, meaning) {
                measures.push(column);
                continue;
            }
            result.is_by_hour |= WordList::Hour.contains_any(name_words(&definition.name));
            let dimension = dimension(definition, meaning);
            for (row, tags) in result.tags.iter_mut().enumerate() {
                let cell = CellRef {
                    step: index,
                    row,
                    column,
                };
                self.tag(tags, &table.rows[row][column], cell, &dimension, meaning);
            }
            if meaning.role == Role::Rank {
                result.ranks.push(
                    table
                        .rows
                        .iter()
                        .map(|row| cell_number(&row[column]))
                        .collect(),
                );
            }
            if meaning.role == Role::Label {
                result.dimensions.push(dimension);
            }
        }

        let of_query = self.tags_of(analysis.map_or(&[], |analysis| &analysis.filters));
        for column in measures.into_iter().take(MAX_SERIES_IN_RESULT) {
            let meaning = &meanings[column];
            let mut tags = self.tags_of(&meaning.filters);
            if matches!(meaning.form, Form::Unchanged | Form::Product) {
                tags.when = tags.when.with(period_in_name(&table.columns[column].name));
            }
            // The value that `lag` or a subquery brings is of other rows.
            if !meaning.compares_rows && !meaning.is_overall {
                tags = tags.with(&of_query);
            }
            let mut series = Series::new(self.results.len(), column, table, rows, meaning, tags);
            series.is_only_key = meanings
                .iter()
                .filter(|other| !other.group_keys.is_empty())
                .count()
                == 1;
            self.series.push(series);
        }
        self.results.push(result);
    }

    fn tag(
        &mut self,
        tags: &mut Tags,
        value: &Value,
        cell: CellRef,
        dimension: &str,
        meaning: &Meaning,
    ) {
        // The first or the last date of a group is not its period.
        let is_own_period = meaning.aggregates.is_empty() && !meaning.compares_rows;
        if let Some(when) = When::in_cell(value, meaning.role) {
            if is_own_period && tags.when.agrees_with(when) {
                tags.when = tags.when.with(when);
            }
        } else if !value.is_null() && !value.is_boolean() && meaning.role != Role::Rank {
            tags.names
                .extend(self.name(dimension, &cell_text(value), Some(cell)));
        }
    }

    /// The names and the period that these conditions fix.
    fn tags_of(&mut self, filters: &[Filter]) -> Tags {
        let mut tags = Tags {
            names: Vec::new(),
            when: Days::new(filters).period(),
        };
        let comparisons = filters.iter().filter_map(|filter| match filter {
            Filter::Comparison(comparison) if comparison.operator == Operator::Is => {
                Some(comparison)
            }
            _ => None,
        });
        for comparison in comparisons.clone() {
            // A table that is joined to itself has two.
            let is_alone = comparisons
                .clone()
                .filter(|other| other.column == comparison.column)
                .count()
                == 1;
            let [value] = &comparison.values[..] else {
                continue;
            };
            if !is_alone || comparison.part.is_some() {
                continue;
            }
            if let Some(when) = When::in_label(value) {
                tags.when = tags.when.with(when);
            } else if value.contains(char::is_alphabetic) {
                tags.names
                    .extend(self.name(&comparison.column.to_lowercase(), value, None));
            }
        }
        tags
    }

    /// The index of a name, which is added if it is new.
    fn name(&mut self, dimension: &str, text: &str, cell: Option<CellRef>) -> Option<usize> {
        let words = folded_words(&clip(text, MAX_NAME_BYTES));
        if words.is_empty() {
            return None;
        }
        let with_key = self.by_key.entry(name_key(&words)).or_default();
        if let Some(&known) = with_key
            .iter()
            .find(|&&known| self.names[known].dimension == dimension)
        {
            self.names[known].cell = cell.or(self.names[known].cell);
            return Some(known);
        }
        let index = self.names.len();
        with_key.push(index);
        self.names.push(Name {
            dimension: dimension.into(),
            cell,
            is_blank: WordList::Unfilled.contains_any(&words)
                || WordList::Negation.contains(&words[0]),
            is_number: !text.contains(char::is_alphabetic) && words.len() == 1,
        });
        if words.len() > 1 {
            for word in words {
                self.by_word.entry(word).or_default().push(index);
            }
        }
        Some(index)
    }

    pub fn value(&self, point: Point) -> Option<f64> {
        self.series[point.series].values[point.row]
    }

    pub fn tags(&self, point: Point) -> Tags {
        let series = &self.series[point.series];
        // The row's own period would be that of the row, and not of a value brought from another one.
        let row = &self.results[series.result].tags[point.row];
        let is_of_other_row = series.meaning.compares_rows && !series.is_change();
        if is_of_other_row || (series.meaning.is_overall && series.meaning.form != Form::Ratio) {
            return series.tags.clone();
        }
        series.tags.with(row)
    }

    /// What the row of a cell is about.
    pub fn row_tags(&self, cell: CellRef) -> Tags {
        let rows = self.results.iter().find(|rows| rows.step == cell.step);
        rows.and_then(|rows| rows.tags.get(cell.row))
            .cloned()
            .unwrap_or_default()
    }

    pub fn cell(&self, point: Point) -> CellRef {
        let series = &self.series[point.series];
        CellRef {
            step: self.results[series.result].step,
            row: point.row,
            column: series.column,
        }
    }

    pub fn point(&self, cell: CellRef) -> Option<Point> {
        let holds_cell = |series: &Series| {
            self.results[series.result].step == cell.step
                && series.column == cell.column
                && cell.row < series.values.len()
        };
        let series = self.series.iter().position(holds_cell)?;
        Some(Point {
            series,
            row: cell.row,
        })
    }

    /// The cells of a series that have a value.
    pub fn points(&self, series: usize) -> impl Iterator<Item = Point> {
        let values = self.series[series].values.iter().enumerate();
        values.filter_map(move |(row, value)| value.map(|_| Point { series, row }))
    }

    pub fn all_points(&self) -> impl Iterator<Item = Point> {
        (0..self.series.len()).flat_map(|series| self.points(series))
    }

    /// Of the periods that the queries are about.
    pub fn lengths(&self) -> impl Iterator<Item = Length> {
        self.results.iter().filter_map(|rows| rows.length)
    }

    /// Whether all that it measures, apart from counts, is how long something takes.
    pub fn measures_durations(&self) -> bool {
        let mut measures = self.series.iter().filter(|series| !series.is_count());
        measures.clone().next().is_some() && measures.all(Series::is_duration)
    }

    /// Whether rows are labelled by it, or a condition fixes it.
    pub fn has_dimension(&self, dimension: &str) -> bool {
        let mut labels = self.results.iter().flat_map(|rows| &rows.dimensions);
        let mut fixed = self.names.iter().filter(|name| name.cell.is_none());
        labels.any(|own| own == dimension) || fixed.any(|name| name.dimension == dimension)
    }

    pub fn measure_the_same(&self, one: Point, other: Point) -> bool {
        self.series[one.series].measures_same_as(&self.series[other.series])
    }

    /// The order of its result, if that is sorted by this series.
    pub fn order_by(&self, series: usize) -> Option<Order> {
        let order = self.rows_of(series).order;
        order.filter(|order| order.column == Some(self.series[series].column))
    }

    pub fn rows_of(&self, series: usize) -> &Rows {
        &self.results[self.series[series].result]
    }
}

/// What the singular and the plural of a name have in common.
pub fn name_key(words: &[impl AsRef<str>]) -> String {
    let words = words.iter().map(|word| without_inflection(word.as_ref()));
    let words = words.map(|word| if word == "st" { "saint" } else { word });
    // Engines write the days of the week in English.
    let words = words.map(|word| calendar::english_weekday(word).unwrap_or(word));
    // "Agencies" has lost its `es`.
    let words = words.map(|word| {
        word.strip_suffix(['i', 'y'])
            .filter(|root| root.len() > MIN_ROOT_BYTES)
            .unwrap_or(word)
    });
    words.collect::<Vec<_>>().join(" ")
}

pub fn is_series(column: &Column, meaning: &Meaning) -> bool {
    column.is_numeric() && meaning.role == Role::Measure
}

fn is_cut_by_query(step: &Step, analysis: Option<&Analysis>) -> bool {
    let keeps_first_ranks = |filter: &Filter| matches!(filter, Filter::FirstRanks { .. });
    step.table.limit_reached
        || analysis.is_some_and(|analysis| {
            let is_best_row = analysis.is_limited && step.table.rows.len() == 1;
            is_best_row || analysis.filters.iter().any(keeps_first_ranks)
        })
}

fn dimension(column: &Column, meaning: &Meaning) -> String {
    match &meaning.sources[..] {
        // Several tables have a column called `name`.
        [source]
            if column.name.contains('(')
                || meaning.stored().is_none()
                || source.column.name.len() > "name".len() =>
        {
            source.column.name.to_lowercase()
        }
        _ => column.name.to_lowercase(),
    }
}

/// The period in a name such as `sales_2024`, unless it has several.
fn period_in_name(name: &str) -> When {
    let mut found = When::default();
    for word in name_words(name) {
        if let Some((when, _)) = When::starting(&[word]) {
            if !found.agrees_with(when) {
                return When::default();
            }
            found = found.with(when);
        }
    }
    found
}
