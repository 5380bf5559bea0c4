//! What is read from the wording of a question, for the view to hold a query to.

use super::Field;
use crate::domain::DatePart;

/// What the wording of the question asks of any query that answers it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Wishes {
    /// It has a superlative, and asks for no breakdown.
    pub one_winner: bool,
    /// It asks what has the most of something, which is a total and not the largest of its rows.
    pub ranks_totals: bool,
    /// It asks for the largest or the smallest thing of this part.
    pub ranked: Option<usize>,
    /// Its period is that of what happened, and not that in which a customer or a product was first recorded.
    pub dates_events: bool,
    /// Its period is that of the rows that are added up, and not that of the project that they belong to.
    pub dates_measures: bool,
    /// It asks for the smallest, the cheapest or the fewest, and for nothing of the other end.
    pub lowest_first: bool,
    /// It asks which thing holds a record, so the record alone is no answer.
    pub names_winner: bool,
    /// It is about a single sale or visit, so amounts are not to be added up.
    pub one_event: bool,
    /// It says that something has no such thing at all.
    pub has_none: bool,
    /// It asks for things, and not for some of their columns.
    pub whole_rows: bool,
    /// It asks for a row for each thing of this part.
    pub each: Option<usize>,
    /// It asks for the mean of a total for each thing of this part.
    pub mean_per: Option<usize>,
    /// The same, for each such period.
    pub mean_per_period: Option<DatePart>,
    /// The first part that it names, which a plain `*` stands for.
    pub subject: Option<usize>,
    /// It asks how many values this has.
    pub counted_values: Option<Field>,
    /// It counts something, and does not speak of days.
    pub counts_no_days: bool,
    /// The part whose rows a plain `count(*)` counts.
    pub counted: Option<usize>,
    /// It asks for one figure, made by this aggregate function.
    pub summary: Option<&'static str>,
    /// It asks for a figure for each such period.
    pub grain: Option<DatePart>,
    /// It says « par mois » or the like, so one figure for the whole period would not do.
    pub needs_grain: bool,
    /// If it compares two periods, it asks what changed most.
    pub ranked_changes: Option<Ranking>,
    /// It asks who or when the previous answer's maximum or minimum was.
    pub extreme: Option<Extreme>,
}

#[derive(Clone, Copy, Debug)]
pub struct Ranking {
    pub length: u64,
    pub is_descending: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Extreme {
    pub field: Field,
    pub is_maximum: bool,
}
