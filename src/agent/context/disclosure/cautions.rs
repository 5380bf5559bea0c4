//! Tells the model what the audit doubts about its query, and how to mend it.

use crate::domain::{Amount, Check, Doubt, Edge, Keys};
use crate::language::numbers::rounded;

/// It says nothing of the data.
pub fn advice(check: Check) -> &'static str {
    match check {
        Check::RepeatedRows => {
            "A join counts some rows several times. Aggregate or deduplicate before joining, and query again."
        }
        Check::DroppedRows => {
            "A join leaves out rows that have no match. Use LEFT JOIN, or say so in the answer."
        }
        Check::MissingValues => {
            "Rows with no value are left out. Handle NULL, or say so in the answer."
        }
        Check::PartialPeriod => {
            "The data covers a period only in part. Compare like with like, or say that it is incomplete."
        }
        Check::IgnoredCondition => {
            "No query applies a value or a period that the question names. Apply it."
        }
        Check::OtherDefinition => {
            "The query does not use the agreed definition of a metric that the question names. Use it."
        }
        Check::OtherSpellings => {
            "A value has several spellings. Ignore case, accents and punctuation, and query again."
        }
        Check::DateBound => {
            "A date bound on a timestamp stops at midnight. Use < the next day, and query again."
        }
        Check::MeanOfMeans => {
            "This averages the averages of unequal groups. Average the rows themselves, unless the question asks otherwise."
        }
        Check::Contradiction => "Say what the rows show.",
        Check::UncertainQuery => "Make sure that the query answers the question.",
    }
}

/// It quotes stored values.
pub fn measured(doubt: &Doubt) -> String {
    match doubt {
        Doubt::RepeatedRows {
            table,
            joined,
            keys,
            extra_rows,
            amount,
            ..
        } => {
            format!(
                "{joined} adds {extra_rows} rows to {table}{}{}.",
                sum_of(amount),
                for_keys(keys)
            )
        }
        Doubt::DroppedRows {
            table,
            joined,
            keys,
            rows,
            amount,
        } => {
            format!(
                "{rows} rows of {table}{} are not in {joined}{}.",
                sum_of(amount),
                for_keys(keys)
            )
        }
        Doubt::MissingValues {
            column,
            group,
            missing_rows,
            rows,
        } => {
            let group = if group.is_empty() {
                String::new()
            } else {
                format!(" for {group}")
            };
            format!("{column} is NULL in {missing_rows} of {rows} rows{group}.")
        }
        Doubt::MissingExcluded {
            column,
            missing_rows,
            rows,
        } => {
            format!(
                "The filter on {column} also drops the {missing_rows} of {rows} rows where it is NULL."
            )
        }
        Doubt::PartialPeriod {
            edge,
            day,
            covered_days,
            days,
        } => {
            let verb = if *edge == Edge::Start {
                "starts"
            } else {
                "ends"
            };
            format!(
                "The data {verb} on {day}, so that period has {covered_days} of its {days} days."
            )
        }
        Doubt::OtherDefinition { metric, sql } => format!("\"{metric}\" is {sql}."),
        Doubt::IgnoredCondition { condition } => format!("The question names \"{condition}\"."),
        Doubt::OtherSpellings {
            column,
            spellings,
            rows,
            amount,
        } => {
            format!(
                "{column} also holds {spellings:?}, in {rows} rows{}.",
                sum_of(amount)
            )
        }
        Doubt::SplitSpellings { spellings } => format!("{spellings:?} are separate rows."),
        Doubt::DateBound {
            column,
            day,
            rows,
            amount,
        } => {
            format!(
                "{rows} rows{} have {column} later on {day}.",
                sum_of(amount)
            )
        }
        Doubt::MeanOfMeans {
            smallest_group,
            largest_group,
            ..
        } => {
            format!("The groups have {smallest_group} to {largest_group} rows.")
        }
        Doubt::Contradiction { passage, .. } => format!("The rows contradict \"{passage}\"."),
        Doubt::UncertainQuery { .. } => String::new(),
    }
}

fn sum_of(amount: &Option<Amount>) -> String {
    amount
        .as_ref()
        .map(|amount| format!(" (a sum of {})", rounded(amount.value)))
        .unwrap_or_default()
}

fn for_keys(keys: &Keys) -> String {
    if keys.column.is_empty() || keys.examples.is_empty() {
        return String::new();
    }
    format!(
        ", for {} values of {} such as {}",
        keys.count,
        keys.column,
        keys.examples.join(", ")
    )
}
