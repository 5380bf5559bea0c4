//! Corrects what a query takes for the largest or the smallest.

use super::totals::aggregate;
use crate::agent::view::flat::{FlatQuery, Order};
use crate::agent::view::route::is_to_many;
use crate::agent::view::term::Term;
use crate::agent::view::{Extreme, Field, View, Wishes};

/// The largest order is not the one with the largest line, and the best customer is not either.
pub fn rank_totals(view: &View, query: &mut FlatQuery, wishes: &Wishes) {
    let ranked = wishes.ranked;
    let Some(criterion) = criterion(query).filter(|_| query.having.is_none()) else {
        return;
    };
    let amount = match criterion.term.as_aggregate() {
        Some(found)
            if ["min", "max", "sum"].contains(&found.function.as_str())
                && found.filter.is_none() =>
        {
            found.value()
        }
        Some(_) => None,
        None => Some(&criterion.term).filter(|term| !term.has_aggregate()),
    };
    let mut shown = query.items.iter().filter_map(|item| item.term.as_field());
    let label = shown.find(|&field| !view.is_measure(field));
    let (Some(amount), Some(part)) = (amount, ranked.or(label.map(|label| label.part))) else {
        return;
    };
    // In a single table of sales, a product has several rows too, unless the question is about the sales themselves.
    let is_category = ranked.is_none()
        && wishes.subject != Some(part)
        && label.is_some_and(|label| view.column(label).is_text() && !view.is_unique(label));
    let has_several = |field: &Field| {
        view.adds_up(*field)
            && (is_to_many(view, part, field.part) || (is_category && field.part == part))
    };
    if !amount.fields().iter().any(has_several) {
        return;
    }

    if query.order.is_empty() {
        query.limit = " LIMIT 1".into();
    }
    query.groups.retain(|group| group != amount);
    let total = aggregate("sum", amount);
    query.for_each_output(&mut |term| {
        let is_extreme = term.as_aggregate().is_some_and(|found| {
            ["min", "max"].contains(&found.function.as_str()) && found.value() == Some(amount)
        });
        if is_extreme || term == amount {
            *term = total.clone();
        }
    });
    let key = ranked.and_then(|part| view.key(part)).map(Term::Field);
    query
        .groups
        .extend(key.filter(|key| !query.groups.contains(key)));
    query.order = vec![Order {
        term: total,
        is_descending: criterion.is_descending,
    }];
}

/// After « la plus haute », a model that is asked for the lowest copies its order.
pub fn put_lowest_first(query: &mut FlatQuery) {
    if let [order] = &mut query.order[..]
        && !query.limit.is_empty()
    {
        order.is_descending = false;
    }
}

/// « Lequel est le plus long ? » is not answered by its length.
pub fn name_record_holder(view: &View, query: &mut FlatQuery) {
    if let [item] = &query.items[..]
        && let Some(record) = item.term.as_aggregate()
        && ["min", "max"].contains(&record.function.as_str())
        && query.groups.is_empty()
        && let Some(label) = record.home(view).and_then(|part| view.labels(part).pop())
    {
        query.items.insert(0, Term::Field(label).into());
    }
}

/// What a query ranks by: its order, or else its maximum or minimum.
fn criterion(query: &FlatQuery) -> Option<Order> {
    let extreme = query.items.iter().find_map(|item| {
        let function = item.term.as_aggregate()?.function.as_str();
        ["min", "max"].contains(&function).then(|| Order {
            term: item.term.clone(),
            is_descending: function == "max",
        })
    });
    query.order.first().cloned().or(extreme)
}

/// After a record, « c'était quand ? » is about one row.
pub fn keep_row_of(view: &View, query: &mut FlatQuery, extreme: Extreme) {
    let mut shown = query.items.iter().flat_map(|item| item.term.fields());
    let names_rows = shown.any(|field| !view.is_measure(field));
    if names_rows
        && query.aggregates().is_empty()
        && query.order.is_empty()
        && query.absent.is_none()
    {
        query.order.push(Order {
            term: Term::Field(extreme.field),
            is_descending: extreme.is_maximum,
        });
        query.limit = " LIMIT 1".into();
    }
}
