//! Corrects the usual slips of a small model, where the wording of the question shows what was meant.

mod counts;
mod lines;
mod periods;
mod rankings;
mod totals;

use super::flat::FlatQuery;
use super::term::{Argument, Term};
use super::{View, Wishes};

pub fn mend(view: &View, query: &mut FlatQuery, wishes: &Wishes) {
    query.items.dedup_by(|one, other| one.term == other.term);
    counts::ungroup_what_is_counted(query);
    if let Some(extreme) = wishes.extreme {
        rankings::keep_row_of(view, query, extreme);
    }
    if wishes.dates_events {
        periods::date_by_events(view, query);
    }
    if wishes.lowest_first {
        rankings::put_lowest_first(query);
    }
    if wishes.names_winner {
        rankings::name_record_holder(view, query);
    }
    periods::group_changes(query, wishes.ranked_changes);
    if wishes.one_winner && (wishes.ranked.is_some() || (wishes.ranks_totals && !wishes.one_event))
    {
        rankings::rank_totals(view, query, wishes);
    }
    counts::count_rows_in_shares(view, query, wishes.counted);
    if wishes.counts_no_days {
        query.for_each_output(&mut |term| counts::count_rows_for_days(view, term));
    }
    if let Some(part) = wishes.counted {
        counts::count_rows(query, part);
    }
    if wishes.dates_measures {
        periods::date_by_measures(view, query);
    }
    counts::read_as_absence(view, query, wishes);
    if let Some(part) = wishes.mean_per {
        totals::average_totals(view, query, part);
    }
    if let Some(grain) = wishes.mean_per_period {
        totals::average_periods(view, query, grain);
    }
    if let Some(field) = wishes.counted_values {
        query.for_each_output(&mut |term| counts::count_each_value_once(term, field));
    }
    if let Some(part) = wishes.each {
        totals::show_each(view, query, part);
    }
    if let Some(function) = wishes.summary {
        if wishes.grain.is_none() && wishes.each.is_none() && !wishes.one_winner {
            totals::drop_unasked_groups(query);
        }
        totals::summarise(view, query, function);
    }
    if !wishes.one_event {
        totals::add_up(view, query);
    }
    lines::add_up_lines(view, query, wishes.subject);
    if let Some(grain) = wishes.grain {
        if wishes.needs_grain {
            periods::break_down_by_date(view, query);
        }
        periods::group_by_period(view, query, grain);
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
