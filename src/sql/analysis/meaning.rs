//! What a value of a query means: where it comes from, what was done to it, and its unit.

use std::sync::Arc;

use super::formula::Formula;
use super::stored::StoredColumn;
use crate::domain::{
    Column, ColumnSchema, FRACTION, Filter, Function, Grain, Notes, Role, TableSchema, Value,
};
use crate::language::lexicon::WordList;
use crate::language::numbers::is_code;
use crate::language::units::{Unit, name_words};
use crate::language::when::When;

#[derive(Clone, Debug, Default)]
pub struct Meaning {
    pub role: Role,
    pub form: Form,
    /// `None` if it is not known.
    pub formula: Option<Arc<Formula>>,
    /// The stored columns that it is made from.
    pub sources: Vec<StoredColumn>,
    /// The aggregates that were applied to it, the innermost first.
    pub aggregates: Vec<Function>,
    pub is_distinct_count: bool,
    /// As the notes write it.
    pub stated_unit: Option<String>,
    /// From the notes, or else from names.
    pub unit: Option<Unit>,
    /// Its stored values are fractions, such as 0.125 for 12.5 %.
    pub is_from_fractions: bool,
    /// It was multiplied or divided by something, so it may count in thousands or in percent.
    pub is_rescaled: bool,
    /// A constant's value, or the constant that it was multiplied by. `None` counts as 1.
    pub factor: Option<f64>,
    /// The number of decimals that it was rounded to.
    pub decimals: Option<usize>,
    /// Its values can be added to one another, as sums and counts can.
    pub adds_up: bool,
    /// It was divided by something that is not a constant.
    pub is_quotient: bool,
    /// It was divided by something of its own kind, so it has no unit.
    pub is_proportion: bool,
    /// It reads another row of the result, as `lag` does.
    pub compares_rows: bool,
    /// It is a part of a whole that is the same for every row, so that its values add up.
    pub is_share: bool,
    /// It is one sum or count divided by another, and by nothing else.
    pub is_plain_ratio: bool,
    /// It is the share of the rows that meet a condition, as `avg((status = 'late')::INTEGER)` is.
    pub is_mean_of_condition: bool,
    /// It counts the rows that refer to something, as `count(client_id)` does among sales.
    pub counts_references: bool,
    /// It is the sum of the rows up to its own.
    pub is_running_total: bool,
    /// It is a total of several rows, or of another query, which is repeated on each row.
    pub is_overall: bool,
    /// The conditions that apply to it alone.
    pub filters: Vec<Filter>,
    /// The [`Aggregation::id`](super::Aggregation::id) of each aggregate that it is made from.
    pub aggregations: Vec<usize>,
    /// Each GROUP BY that it is a key of: the block's index, and the key's index in that block.
    pub group_keys: Vec<(usize, usize)>,
    /// For a rank, the stored columns within which it counts.
    pub ranked_within: Vec<String>,
}

/// What was done to the sources, apart from aggregating and rounding them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Form {
    #[default]
    Other,
    Unchanged,
    Constant,
    /// A part of a date that comes back, such as the month from 1 to 12. The year is one too.
    DatePart {
        shift_months: i32,
    },
    /// A date that is cut down to the start of its period, or to a text such as `2023-08`.
    TruncatedDate {
        shift_months: i32,
    },
    Product,
    Ratio,
    Difference,
}

impl Meaning {
    pub fn of_stored(table: &TableSchema, column: &Column, notes: &Notes) -> Self {
        let column_notes = notes.column(&table.name, &column.name);
        let mut stated_unit = column_notes.and_then(|notes| notes.unit.clone());
        // It is no unit to write after a number.
        let is_from_fractions = stated_unit.take_if(|unit| unit == FRACTION).is_some();
        let unit = match &stated_unit {
            _ if is_from_fractions => Some(Unit::PERCENT),
            Some(stated) => Unit::written(stated),
            None => Unit::in_name(&column.name).or_else(|| unit_of_duration(table, column)),
        };
        let mut foreign_keys = table.foreign_keys.iter();
        let is_key = table.primary_key.contains(&column.name)
            || foreign_keys.any(|key| key.columns.contains(&column.name));
        let role = match role_by_name(column) {
            Role::Measure if is_key => Role::Identifier,
            role => role,
        };
        let stored = StoredColumn {
            table: table.name.clone(),
            column: column.clone(),
        };
        Self {
            role,
            form: Form::Unchanged,
            formula: Some(Arc::new(Formula::Column(stored.clone()))),
            sources: vec![stored],
            adds_up: is_amount(unit, column),
            stated_unit,
            unit,
            is_from_fractions,
            ..Self::default()
        }
    }

    pub fn constant() -> Self {
        Self {
            form: Form::Constant,
            ..Self::default()
        }
    }

    /// What the names and the types of columns say, when nothing else is known of them.
    pub fn of_unknown_columns(columns: &[Column]) -> Vec<Self> {
        let unknown = Self {
            is_rescaled: true,
            ..Self::default()
        };
        let named = |column| unknown.clone().named(column);
        columns.iter().map(named).collect()
    }

    /// Completes the meaning with what the name and the type of its result's column say.
    pub(super) fn named(mut self, column: &Column) -> Self {
        let is_figure = matches!(self.role, Role::Measure | Role::Rank | Role::Identifier);
        if self.role == Role::Unknown || (is_figure && !column.is_numeric()) {
            self.role = role_by_name(column);
        }
        // An engine names a column that has no alias after its expression.
        let is_alias = !column.name.contains('(');
        if is_alias && self.stated_unit.is_none() {
            let named = Unit::in_name(&column.name);
            if self.is_rescaled {
                self.unit = named.or(self.unit);
            } else {
                self.unit = self.unit.or(named);
            }
        }
        self
    }

    /// Groups whose keys all look like years are years, whatever their column is called.
    pub(super) fn holding<'a>(mut self, values: impl Iterator<Item = &'a Value>) -> Self {
        let is_year = |value: &Value| When::in_cell(value, Role::Period(Grain::Year)).is_some();
        let may_be_years = self.role == Role::Measure
            && self.unit.is_none()
            && self
                .stored()
                .is_some_and(|stored| stored.column.is_integer())
            && !self.group_keys.is_empty();
        let mut filled = values.filter(|value| !value.is_null()).peekable();
        if may_be_years && filled.peek().is_some() && filled.all(is_year) {
            self.role = Role::Period(Grain::Year);
        }
        self
    }

    /// A value that is made from others, in a way that says nothing of what it means.
    pub(super) fn made_from(parts: &[Self]) -> Self {
        let mut whole = Self::default();
        for part in parts {
            extend_with_new(&mut whole.sources, &part.sources);
            extend_with_new(&mut whole.aggregations, &part.aggregations);
            whole.compares_rows |= part.compares_rows;
            whole.is_rescaled |= part.is_rescaled;
        }
        if !parts.is_empty() && parts.iter().all(Self::is_constant) {
            whole.form = Form::Constant;
        }
        whole
    }

    /// A value that is one of several, as after CASE or UNION. It keeps what they agree on.
    pub(super) fn one_of(choices: &[Self]) -> Self {
        let whole = Self::made_from(choices);
        let mut variables = choices.iter().filter(|choice| !choice.is_constant());
        let Some(first) = variables.next() else {
            return whole;
        };
        let mut kept = Self {
            sources: whole.sources,
            aggregations: whole.aggregations,
            compares_rows: whole.compares_rows,
            is_rescaled: whole.is_rescaled,
            group_keys: Vec::new(),
            ..first.clone()
        };
        for other in variables {
            kept.keep_common(other, first.sources == other.sources);
        }
        kept
    }

    fn keep_common(&mut self, other: &Self, has_same_sources: bool) {
        if self.role != other.role {
            self.role = Role::Unknown;
        }
        if self.form != other.form || !has_same_sources {
            self.form = Form::Other;
        }
        if self.aggregates != other.aggregates {
            self.aggregates.clear();
        }
        if self.unit != other.unit || self.stated_unit != other.stated_unit {
            self.unit = None;
            self.stated_unit = None;
        }
        if self.formula != other.formula {
            self.formula = None;
        }
        if self.decimals != other.decimals {
            self.decimals = None;
        }
        self.adds_up &= other.adds_up;
        self.filters.retain(|filter| other.filters.contains(filter));
    }

    pub fn is_constant(&self) -> bool {
        self.form == Form::Constant
    }

    /// The stored column that it is, with nothing done to it.
    pub fn stored(&self) -> Option<&StoredColumn> {
        match &self.sources[..] {
            [only] if self.form == Form::Unchanged && self.aggregates.is_empty() => Some(only),
            _ => None,
        }
    }

    /// Whether the query makes periods of its own from a date, such as fiscal years.
    pub fn is_custom_period(&self) -> bool {
        let is_from_date = self.sources.iter().any(|source| source.column.is_date());
        let is_custom = match self.form {
            Form::DatePart { shift_months } | Form::TruncatedDate { shift_months } => {
                shift_months != 0
            }
            form => form == Form::Other,
        };
        is_from_date && is_custom && self.aggregations.is_empty()
    }

    /// Whether it counts days or months, and so is the length of a period.
    pub fn counts_dates(&self) -> bool {
        self.is_distinct_count && self.sources.iter().all(|source| source.column.is_date())
    }

    /// The last aggregate that was applied.
    pub fn aggregate(&self) -> Option<Function> {
        self.aggregates.last().copied()
    }

    pub(super) fn source_names(&self) -> Vec<String> {
        let names = self.sources.iter().map(|source| source.column.name.clone());
        let mut distinct = Vec::new();
        extend_with_new(&mut distinct, &names.collect::<Vec<_>>());
        distinct
    }
}

/// Whether a stored column holds money or a count, and is not what one unit is worth.
fn is_amount(unit: Option<Unit>, column: &Column) -> bool {
    unit.is_some_and(|unit| unit.is_money() || unit == Unit::COUNT)
        && !WordList::UnitRateColumn.contains_any(name_words(&column.name))
}

fn unit_of_duration(table: &TableSchema, column: &Column) -> Option<Unit> {
    // Beside `duree_max`, `duree_min` is a minimum.
    let is_maximum =
        |other: &ColumnSchema| WordList::MaxWord.contains_any(name_words(&other.column.name));
    Unit::of_duration(&column.name).filter(|_| !table.columns.iter().any(is_maximum))
}

fn role_by_name(column: &Column) -> Role {
    if column.is_date() {
        return Role::Period(Grain::Day);
    }
    if !column.is_numeric() {
        return Role::Label;
    }
    if !column.is_integer() {
        return Role::Measure;
    }
    // In `sales_per_year`, the year is not what the column holds.
    let words = name_words(&column.name);
    match &words[..] {
        [word] | [word, _] if WordList::YearColumn.contains(word) => Role::Period(Grain::Year),
        [kind, word]
            if WordList::YearOrMonth.contains(word)
                && WordList::YearColumn.contains(word)
                && Unit::in_name(kind).is_none() =>
        {
            Role::Period(Grain::Year)
        }
        [word] if WordList::MonthColumn.contains(word) => Role::Period(Grain::Month),
        [word] if WordList::QuarterUnit.contains(word) => Role::Period(Grain::Quarter),
        [word] if WordList::OtherPeriodColumn.contains(word) => Role::Period(Grain::Other),
        _ if is_code(column) => Role::Identifier,
        _ => Role::Measure,
    }
}

/// Keeps lists short, since a chain of CTEs could otherwise double them at each link.
pub(super) fn extend_with_new<T: Clone + PartialEq>(list: &mut Vec<T>, items: &[T]) {
    for item in items {
        if !list.contains(item) {
            list.push(item.clone());
        }
    }
}
