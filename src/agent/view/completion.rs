//! Adds to a query what a small model leaves out: its groups, the names of things, and the figure that ranks them.

use super::flat::{FlatQuery, Item, Order};
use super::term::{Aggregate, Argument, Term};
use super::{Field, View, Wishes};

/// A wider table is not shown whole unless the model asks for that.
const MAX_COLUMNS_OF_A_WHOLE_ROW: usize = 12;

pub fn complete(view: &View, query: &mut FlatQuery, wishes: Wishes) {
    count_groups(view, query);
    if wishes.one_winner {
        rank_instead_of_grouping(query);
    }
    let is_grouped = !query.aggregates().is_empty() || !query.groups.is_empty();
    if is_grouped {
        query.is_distinct = false;
        show_groups(query);
    } else {
        query.is_distinct |= repeats_labels(view, query);
        if wishes.whole_rows {
            show_whole_rows(view, query, wishes.each);
        }
    }
    if query.over_groups.is_some() {
        return;
    }
    name_things(view, query, is_grouped);
    show_criteria(query);
    if is_grouped && query.order.is_empty() {
        query.order = natural_order(view, query);
    }
}

fn show(query: &mut FlatQuery, term: &Term, position: usize) {
    if query.items.iter().all(|item| item.term != *term) {
        query.items.insert(position, term.clone().into());
    }
}

fn group_by(query: &mut FlatQuery, term: &Term) {
    if !query.groups.contains(term) {
        query.groups.push(term.clone());
    }
}

/// « Combien de clients ont plus de dix commandes ? » counts the groups that the `HAVING` keeps.
fn count_groups(view: &View, query: &mut FlatQuery) {
    let ([only], Some(having)) = (&query.items[..], &query.having) else {
        return;
    };
    let Some(count) = only
        .term
        .as_aggregate()
        .filter(|aggregate| aggregate.function == "count")
    else {
        return;
    };
    if query.groups.is_empty() && !having.aggregates().contains(&count) {
        let key = || {
            count
                .home(view)
                .and_then(|part| view.key(part))
                .map(Term::Field)
        };
        query.groups.extend(count.value().cloned().or_else(key));
    }
    if !query.groups.is_empty() {
        query.items = query.groups.iter().cloned().map(Item::from).collect();
        query.over_groups = Some("count".into());
    }
}

/// Beside a superlative, `SELECT ville, max(t)` means the row that has the maximum.
fn rank_instead_of_grouping(query: &mut FlatQuery) {
    if query.items.len() < 2 || query.having.is_some() {
        return;
    }
    let mut aggregates = query.aggregates();
    aggregates.dedup();
    let [extreme] = aggregates[..] else {
        return;
    };
    let is_own_order = |order: &Order| {
        order.term.as_aggregate() == Some(extreme) || extreme.value() == Some(&order.term)
    };
    if !query.order.iter().all(is_own_order) || !["", " LIMIT 1"].contains(&query.limit.as_str()) {
        return;
    }
    let Aggregate {
        function,
        argument: Argument::All(value),
        filter: None,
    } = extreme.clone()
    else {
        return;
    };
    let position = query
        .items
        .iter()
        .position(|item| item.term.as_aggregate() == Some(extreme));
    if let Some(position) = position
        && ["min", "max"].contains(&function.as_str())
    {
        query.items[position].term = value.clone();
        query.groups.clear();
        let is_descending = query
            .order
            .first()
            .map_or(function == "max", |order| order.is_descending);
        query.order = vec![Order {
            term: value,
            is_descending,
        }];
        query.limit = " LIMIT 1".into();
    }
}

/// Every group is shown, and all that is shown beside an aggregate is a group.
fn show_groups(query: &mut FlatQuery) {
    for (position, group) in query.groups.clone().iter().enumerate() {
        show(query, group, position.min(query.items.len()));
    }
    let items = query.items.iter().map(|item| &item.term);
    let terms = items.chain(query.order.iter().map(|order| &order.term));
    let plain: Vec<_> = terms
        .filter(|term| !term.has_aggregate() && !term.fields().is_empty())
        .cloned()
        .collect();
    for term in &plain {
        group_by(query, term);
    }
}

/// A table of events has a row for each day of a town, and a list of towns should have each once.
fn repeats_labels(view: &View, query: &FlatQuery) -> bool {
    let is_label = |item: &Item| {
        let field = item.term.as_field();
        field.is_some_and(|field| view.column(field).is_text() && view.key(field.part).is_none())
    };
    let is_ranking = !query.limit.is_empty() && query.items.first().is_some_and(is_label);
    is_ranking || query.items.iter().all(is_label)
}

/// Who asks "which pets" is better served by all that is known of them than by their ids.
fn show_whole_rows(view: &View, query: &mut FlatQuery, asked_for: Option<usize>) {
    let Some(first) = query.items.first().and_then(|item| item.term.as_field()) else {
        return;
    };
    let key = view.key(first.part);
    let is_asked_for = asked_for == Some(first.part) && !query.is_distinct;
    let is_thing = key == Some(first)
        || (key.is_some() && (is_asked_for || view.labels(first.part).contains(&first)));
    if is_thing && view.fields_of(first.part).count() <= MAX_COLUMNS_OF_A_WHOLE_ROW {
        for field in view.fields_of(first.part) {
            show(query, &Term::Field(field), query.items.len());
        }
    }
}

/// Puts a name beside each id. Two things that have the same name stay two groups.
fn name_things(view: &View, query: &mut FlatQuery, is_grouped: bool) {
    let shown: Vec<Field> = query
        .items
        .iter()
        .filter_map(|item| item.term.as_field())
        .collect();
    // A whole row has its name, and does not need those of all that it refers to.
    if shown.first().is_some_and(|first| {
        view.fields_of(first.part)
            .all(|field| shown.contains(&field))
    }) {
        return;
    }
    for field in shown {
        let part = view.target(field).unwrap_or(field.part);
        let labels = view.labels(part);
        let key = view.key(part).filter(|_| view.is_referred_to(part));
        let is_name = labels.last() == Some(&field);
        if !is_name && part == field.part && key != Some(field) {
            continue;
        }
        for label in labels.iter().map(|&label| Term::Field(label)) {
            let position = query
                .items
                .iter()
                .position(|item| item.term == Term::Field(field));
            show(query, &label, position.unwrap_or_default());
            if is_grouped {
                group_by(query, &label);
            }
        }
        if is_grouped && is_name && !view.is_unique(field) {
            key.iter()
                .for_each(|&key| group_by(query, &Term::Field(key)));
        }
    }
}

/// The figure that ranks or chooses the rows is their proof.
fn show_criteria(query: &mut FlatQuery) {
    let mut criteria: Vec<_> = query.order.iter().map(|order| order.term.clone()).collect();
    let tested = query.having.iter().flat_map(Term::aggregates);
    criteria.extend(tested.map(|aggregate| Term::Aggregate(Box::new(aggregate.clone()))));
    for criterion in &criteria {
        show(query, criterion, query.items.len());
    }
}

/// Periods go forward, and anything else from the largest figure down.
fn natural_order(view: &View, query: &FlatQuery) -> Vec<Order> {
    let order = |term: &Term, is_descending| Order {
        term: term.clone(),
        is_descending,
    };
    let is_period = |group: &Term| {
        group
            .fields()
            .iter()
            .any(|&field| view.column(field).is_date())
    };
    let measure = query.items.iter().find(|item| item.term.has_aggregate());
    match measure {
        Some(measure) if !query.groups.is_empty() && !query.groups.iter().any(is_period) => {
            vec![order(&measure.term, true)]
        }
        _ => query
            .groups
            .iter()
            .map(|group| order(group, false))
            .collect(),
    }
}
