//! Corrects the queries that a small model writes for "never", for a total by thing, and for a total by month.

use super::completion::Wishes;
use super::flat::{FlatQuery, Item};
use super::route::is_to_many;
use super::term::{Aggregate, Argument, Term};
use super::{Field, View};
use crate::domain::DatePart;

pub fn mend(view: &View, query: &mut FlatQuery, wishes: &Wishes) {
    if let Some(part) = wishes.counted {
        query.for_each_output(&mut |term| term.count_rows_of(part));
    }
    read_as_absence(view, query, wishes);
    if let Some(part) = wishes.mean_per {
        average_totals(view, query, part);
    }
    if let Some(grain) = wishes.mean_per_period {
        average_periods(view, query, grain);
    }
    if let Some(field) = wishes.counted_values {
        query.for_each_output(&mut |term| count_each_value_once(term, field));
    }
    if let Some(part) = wishes.each {
        show_each(view, query, part);
    }
    if let Some(function) = wishes.summary {
        summarise(view, query, function);
    }
    if !wishes.one_event {
        add_up(view, query);
    }
    if let Some(grain) = wishes.grain {
        group_by_period(view, query, grain);
    }
}

/// Reads a column of text as numbers where it is compared with one, added up or averaged.
pub fn cast_text_to_numbers(view: &View, query: &mut FlatQuery) {
    let cast = |term: &mut Term| {
        if term
            .as_field()
            .is_some_and(|field| view.has_numbers_as_text(field))
        {
            *term = Term::Compound(vec![
                Term::text("TRY_CAST("),
                term.clone(),
                Term::text(" AS DOUBLE)"),
            ]);
        }
    };
    for condition in &mut query.conditions {
        if let Term::Compound(terms) = condition
            && let [subject, Term::Text(test), ..] = &mut terms[..]
            && !test.contains('\'')
            && !test.contains("NULL")
        {
            cast(subject);
        }
    }
    query
        .order
        .iter_mut()
        .for_each(|order| cast(&mut order.term));
    query.for_each_output(&mut |term| {
        if let Term::Aggregate(aggregate) = term
            && let Argument::All(value) = &mut aggregate.argument
        {
            cast(value);
        }
    });
}

/// « La température moyenne en juillet » is one figure, and not that of each day.
fn summarise(view: &View, query: &mut FlatQuery, function: &str) {
    let is_summable = |item: &Item| {
        let field = item.term.as_field();
        field.is_some_and(|field| {
            view.is_measure(field) && (function != "sum" || view.adds_up(field))
        })
    };
    if query.items.iter().all(is_summable) && query.groups.is_empty() && query.order.is_empty() {
        for item in &mut query.items {
            item.term = aggregate(function, &item.term);
        }
    }
}

fn aggregate(function: &str, value: &Term) -> Term {
    Term::Aggregate(Box::new(Aggregate {
        function: function.into(),
        argument: Argument::All(value.clone()),
        filter: None,
    }))
}

/// `WHERE numero IS NULL` takes the view for an outer join, and « aucun dessin de X » is not `auteur != 'X'`.
fn read_as_absence(view: &View, query: &mut FlatQuery, wishes: &Wishes) {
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
        let is_count_of_none = test == " = 0" && wishes.has_none;
        if (test == " IS NULL" && (view.is_identifier(*field) || wishes.has_none))
            || is_count_of_none
        {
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

/// The mean of an order is not the mean of its lines.
fn average_totals(view: &View, query: &mut FlatQuery, part: usize) {
    let ([aggregate], Some(key)) = (&query.aggregates()[..], view.key(part)) else {
        return;
    };
    let adds_up = |value: &Term| value.fields().iter().any(|&field| view.adds_up(field));
    let is_additive = aggregate.function != "avg" || aggregate.value().is_some_and(adds_up);
    if is_additive
        && aggregate
            .home(view)
            .is_some_and(|home| is_to_many(view, part, home))
    {
        average_over(query, vec![Term::Field(key)]);
    }
}

/// « Combien par mois, en moyenne » is the mean of each month's total.
fn average_periods(view: &View, query: &mut FlatQuery, grain: DatePart) {
    let mut dates = query
        .parts()
        .into_iter()
        .flat_map(|part| view.fields_of(part));
    let filtered = query
        .conditions
        .iter()
        .flat_map(Term::fields)
        .find(|&field| view.column(field).is_date());
    let Some(date) = filtered.or_else(|| dates.find(|&field| view.column(field).is_date())) else {
        return;
    };
    let mut grains = vec![DatePart::Year, grain];
    grains.dedup();
    average_over(
        query,
        grains
            .into_iter()
            .map(|grain| Term::DatePart(grain, Box::new(Term::Field(date))))
            .collect(),
    );
}

fn average_over(query: &mut FlatQuery, groups: Vec<Term>) {
    let ([aggregate], None) = (&query.aggregates()[..], &query.having) else {
        return;
    };
    let mut total = (*aggregate).clone();
    if total.function == "avg" {
        total.function = "sum".into();
    }
    query.items = vec![Term::Aggregate(Box::new(total)).into()];
    query.groups = groups;
    query.order.clear();
    query.over_groups = Some("avg".into());
}

/// Asked for the number of towns, a model counts the rows that have one.
fn count_each_value_once(term: &mut Term, field: Field) {
    if let Term::Aggregate(aggregate) = term
        && aggregate.function == "count"
        && aggregate
            .value()
            .is_none_or(|value| value.as_field() == Some(field))
    {
        aggregate.argument = Argument::Distinct(Term::Field(field));
    }
}

/// A question about customers is not answered by one figure for all of them.
fn show_each(view: &View, query: &mut FlatQuery, part: usize) {
    let has_only_aggregates =
        query.items.iter().all(|item| item.term.has_aggregate()) && query.groups.is_empty();
    let is_about_others = query.aggregates().iter().all(|aggregate| {
        aggregate.home(view) != Some(part)
            || !aggregate.minds_repeats() && aggregate.function != "count"
    });
    if has_only_aggregates
        && is_about_others
        && let Some(label) = view.labels(part).pop()
    {
        query.items.insert(0, Term::Field(label).into());
    }
}

/// `SELECT produit, quantite ORDER BY quantite` ranks the lines of orders, where products are meant.
fn add_up(view: &View, query: &mut FlatQuery) {
    let shown = query.items.iter().filter_map(|item| item.term.as_field());
    let labels: Vec<_> = shown.filter(|&field| !view.is_measure(field)).collect();
    let is_ranked_or_grouped = !query.groups.is_empty() || !query.limit.is_empty();
    if labels.is_empty() || !is_ranked_or_grouped {
        return;
    }
    let is_grouped = !query.groups.is_empty();
    let has_several = |measure: Field, label: Field| {
        let part = view.target(label).unwrap_or(label.part);
        is_to_many(view, part, measure.part)
            || (is_grouped
                && part == measure.part
                && !view.is_unique(label)
                && !view.labels(part).contains(&label))
    };
    let groups = query.groups.clone();
    let items = query.items.iter_mut().map(|item| &mut item.term);
    for term in items.chain(query.order.iter_mut().map(|order| &mut order.term)) {
        let is_to_add = |&field: &Field| {
            view.adds_up(field) && labels.iter().all(|&label| has_several(field, label))
        };
        if term.as_field().is_some_and(|field| is_to_add(&field)) && !groups.contains(term) {
            *term = aggregate("sum", term);
        }
    }
}

fn group_by_period(view: &View, query: &mut FlatQuery, grain: DatePart) {
    if query.aggregates().is_empty() {
        return;
    }
    query.for_each_output(&mut |term| {
        if term
            .as_field()
            .is_some_and(|field| view.column(field).is_date())
        {
            *term = Term::DatePart(grain, Box::new(term.clone()));
        }
    });
}
