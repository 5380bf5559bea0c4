//! Corrects what a query counts, and how it says "never".

use crate::agent::view::flat::{FlatQuery, Item};
use crate::agent::view::parsing::PERCENT;
use crate::agent::view::route::{finest, is_to_many};
use crate::agent::view::term::{Aggregate, Argument, Term};
use crate::agent::view::{Field, View, Wishes};

/// A count of orders is not a count of some column of the customers.
pub fn count_rows(query: &mut FlatQuery, part: usize) {
    query.for_each_output(&mut |term| term.count_rows_of(part, &Argument::Rows(None)));
    let aggregates = query.aggregates();
    if let Some(first) = aggregates.first()
        && let Argument::All(Term::Field(field)) = first.argument
        && field.part != part
        && query.having.is_none()
        && aggregates
            .iter()
            .all(|other| other.function == "count" && other.argument == first.argument)
    {
        let misplaced = first.argument.clone();
        query.for_each_output(&mut |term| term.count_rows_of(part, &misplaced));
    }
}

/// The number of different customers, for each customer, is always one.
pub fn ungroup_what_is_counted(query: &mut FlatQuery) {
    if let [item] = &query.items[..]
        && let Some(Aggregate {
            argument: Argument::Distinct(counted),
            ..
        }) = item.term.as_aggregate()
        && query.having.is_none()
    {
        query.groups.retain(|group| group != counted);
    }
}

/// Asked for the number of towns, a model counts the rows that have one.
pub fn count_each_value_once(term: &mut Term, field: Field) {
    if let Term::Aggregate(aggregate) = term
        && aggregate.function == "count"
        && aggregate
            .value()
            .is_none_or(|value| value.as_field() == Some(field))
    {
        aggregate.argument = Argument::Distinct(Term::Field(field));
    }
}

/// `WHERE numero IS NULL` takes the view for an outer join, and « aucun dessin de X » is not `auteur != 'X'`.
pub fn read_as_absence(view: &View, query: &mut FlatQuery, wishes: &Wishes) {
    let shown: Vec<_> = query.outputs().into_iter().flat_map(Term::parts).collect();
    let is_beyond = |field: Field| shown.iter().all(|&part| is_to_many(view, part, field.part));
    for index in (0..query.conditions.len()).filter(|_| !shown.is_empty()) {
        let Term::Compound(terms) = &mut query.conditions[index] else {
            continue;
        };
        let [Term::Field(field), Term::Text(test)] = &mut terms[..] else {
            continue;
        };
        if query.absent.is_some() || !is_beyond(*field) {
            continue;
        }
        let says_none =
            wishes.has_none && [" IS NULL", " IS NOT NULL", " = 0"].contains(&test.as_str());
        if says_none || (test == " IS NULL" && view.is_identifier(*field)) {
            query.absent = Some(field.part);
            query.conditions.remove(index);
            return;
        }
        if let Some(value) = test.strip_prefix(" <> ").filter(|_| wishes.has_none) {
            query.absent = Some(field.part);
            *test = format!(" = {value}");
        }
    }
}

/// Asked how many deliveries there were, a model counts the days on which there was one.
pub fn count_rows_for_days(view: &View, term: &mut Term) {
    if let Term::Aggregate(aggregate) = term
        && let Argument::Distinct(Term::Field(field)) = aggregate.argument
        && view.column(field).is_date()
    {
        aggregate.argument = Argument::Rows(Some(field.part));
    }
}

/// A share of people is one of rows, whichever of their columns the model counts.
pub fn count_rows_in_shares(view: &View, query: &mut FlatQuery, counted: Option<usize>) {
    let is_share = |item: &&Item| item.alias.as_deref() == Some(PERCENT);
    let Some(share) = query
        .items
        .iter()
        .find(is_share)
        .map(|item| item.term.clone())
    else {
        return;
    };
    if let Some(count) = share
        .aggregates()
        .first()
        .filter(|first| first.function == "count")
        && matches!(count.argument, Argument::All(_))
        && let Some(part) = counted.or_else(|| finest(view, &share.parts()))
    {
        query.for_each_output(&mut |term| term.count_rows_of(part, &count.argument));
    }
}
