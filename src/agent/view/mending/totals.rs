//! Corrects what a query adds up and averages.

use crate::agent::view::flat::{FlatQuery, Item};
use crate::agent::view::route::is_to_many;
use crate::agent::view::term::{Aggregate, Argument, Term};
use crate::agent::view::{Field, View};
use crate::domain::DatePart;

/// « La température moyenne en juillet » is one figure, and not that of each day.
pub fn summarise(view: &View, query: &mut FlatQuery, function: &str) {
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

/// A model that has written the one figure that was asked for may go on, and group it by something.
pub fn drop_unasked_groups(query: &mut FlatQuery) {
    let is_one_figure = query.shows_only_aggregates()
        && query.having.is_none()
        && query.order.is_empty()
        && query.over_groups.is_none();
    // « À Brest et à Nice » may ask for a figure for each.
    let is_asked = |group: &Term| {
        let mut conditions = query.conditions.iter();
        conditions.any(|condition| allows_several_values(condition, group))
    };
    if is_one_figure && !query.groups.iter().any(is_asked) {
        query.groups.clear();
    }
}

fn allows_several_values(condition: &Term, of: &Term) -> bool {
    let Term::Compound(terms) = condition else {
        return false;
    };
    let [tested, Term::Text(test), ..] = &terms[..] else {
        return false;
    };
    tested == of && test.starts_with(" IN ")
}

/// A question about customers is not answered by one figure for all of them.
pub fn show_each(view: &View, query: &mut FlatQuery, part: usize) {
    let has_only_aggregates = query.shows_only_aggregates() && query.groups.is_empty();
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
pub fn add_up(view: &View, query: &mut FlatQuery) {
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

/// The mean of an order is not the mean of its lines.
pub fn average_totals(view: &View, query: &mut FlatQuery, part: usize) {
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
        let is_label = |term: &Term| {
            !term.has_aggregate() && term.parts() != [part] || matches!(term, Term::DatePart(..))
        };
        let has_breakdown =
            query.items.iter().any(|item| is_label(&item.term)) && query.over_groups.is_none();
        match aggregate
            .value()
            .filter(|_| has_breakdown && aggregate.function != "count")
        {
            Some(amount) => average_in_each_group(query, &amount.clone(), key),
            None => average_over(query, vec![Term::Field(key)]),
        }
    }
}

/// « Combien par mois, en moyenne » is the mean of each month's total.
pub fn average_periods(view: &View, query: &mut FlatQuery, grain: DatePart) {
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

/// The mean of some totals is their sum, divided by how many they are.
fn average_in_each_group(query: &mut FlatQuery, amount: &Term, key: Field) {
    let count = Term::Aggregate(Box::new(Aggregate {
        function: "count".into(),
        argument: Argument::Distinct(Term::Field(key)),
        filter: None,
    }));
    let mean = Term::Compound(vec![
        Term::text("1.0 * "),
        aggregate("sum", amount),
        Term::text(" / "),
        count,
    ]);
    query.for_each_output(&mut |term| {
        if term.has_aggregate() {
            *term = mean.clone();
        }
    });
    for item in query.items.iter_mut().filter(|item| item.term == mean) {
        item.alias = Some("average".into());
    }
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

pub fn aggregate(function: &str, value: &Term) -> Term {
    Term::Aggregate(Box::new(Aggregate {
        function: function.into(),
        argument: Argument::All(value.clone()),
        filter: None,
    }))
}
