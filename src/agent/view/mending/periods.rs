//! Corrects the dates that a query filters on, groups by and compares.

use crate::agent::view::flat::{FlatQuery, Item, Order};
use crate::agent::view::parsing::DIFFERENCE;
use crate::agent::view::route::{is_to_many, parts_on_the_way};
use crate::agent::view::term::Term;
use crate::agent::view::{Field, Ranking, View};
use crate::domain::DatePart;

/// « Les ventes de 2024 » are dated by their order, and not by the day that their customer was first recorded.
pub fn date_by_events(view: &View, query: &mut FlatQuery) {
    let mut filtered = query.conditions.iter().flat_map(Term::fields);
    let Some(start) = filtered.find(|&field| view.is_start_date(field)) else {
        return;
    };
    let passed = query
        .parts()
        .into_iter()
        .flat_map(|part| parts_on_the_way(view, start.part, part));
    let mut dates = passed
        .filter(|&part| is_to_many(view, start.part, part))
        .filter_map(|part| view.first_date(part));
    if let Some(date) = dates.next() {
        redate(query, start, date);
    }
}

/// The hours of 2024 are those that were worked in 2024, and not those of the projects that began then.
pub fn date_by_measures(view: &View, query: &mut FlatQuery) {
    let homes: Vec<_> = query
        .aggregates()
        .iter()
        .map(|aggregate| aggregate.home(view))
        .collect();
    let Some(own_date) = homes.first().and_then(|&home| view.first_date(home?)) else {
        return;
    };
    let filtered = query.conditions.iter().flat_map(Term::fields);
    let mut dates: Vec<_> = filtered
        .filter(|&field| view.column(field).is_date())
        .collect();
    dates.dedup();
    if let [date] = dates[..]
        && homes.iter().all(|&home| home == Some(own_date.part))
        && is_to_many(view, date.part, own_date.part)
        && !is_to_many(view, own_date.part, date.part)
        && !view.is_start_date(own_date)
    {
        redate(query, date, own_date);
    }
}

fn redate(query: &mut FlatQuery, old: Field, new: Field) {
    let mut replace = |term: &mut Term| term.replace(&Term::Field(old), &Term::Field(new));
    query.conditions.iter_mut().for_each(&mut replace);
    query.for_each_output(&mut replace);
}

/// The change between two periods needs both in one group. The groups are then ranked by it, if that is asked.
pub fn group_changes(query: &mut FlatQuery, ranking: Option<Ranking>) {
    let is_difference = |item: &&Item| item.alias.as_deref() == Some(DIFFERENCE);
    let Some(difference) = query.items.iter().find(is_difference).cloned() else {
        return;
    };
    let aggregates = difference.term.aggregates();
    let periods: Vec<_> = aggregates
        .iter()
        .filter_map(|aggregate| aggregate.filter.as_ref())
        .collect();
    let splits_periods = |term: &Term| periods.iter().any(|period| period.contains(term));
    query.groups.retain(|group| !splits_periods(group));
    query.items.retain(|item| !splits_periods(&item.term));
    let has_labels = !query.groups.is_empty() || !query.shows_only_aggregates();
    if let Some(ranking) = ranking.filter(|_| has_labels && query.order.is_empty()) {
        query.order.push(Order {
            term: difference.term.clone(),
            is_descending: ranking.is_descending,
        });
        query.limit = format!(" LIMIT {}", ranking.length);
    }
}

/// A query for « chaque mois de 2024 » that gives one figure gets the date that it filters on as its group.
pub fn break_down_by_date(view: &View, query: &mut FlatQuery) {
    let is_one_figure =
        query.shows_only_aggregates() && query.groups.is_empty() && query.over_groups.is_none();
    let mut filtered = query.conditions.iter().flat_map(Term::fields);
    if is_one_figure && let Some(date) = filtered.find(|&field| view.column(field).is_date()) {
        query.groups.push(Term::Field(date));
    }
}

pub fn group_by_period(view: &View, query: &mut FlatQuery, grain: DatePart) {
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
