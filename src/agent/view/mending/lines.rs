//! Corrects a sum of invoices where only some of their lines are meant.

use crate::agent::view::flat::FlatQuery;
use crate::agent::view::route::{is_to_many, parts_on_the_way};
use crate::agent::view::term::Term;
use crate::agent::view::{Field, View};
use crate::language::lexicon::WordList;

/// The sales of a product are the amounts of its lines, and not the totals of the invoices that have such a line.
/// A question that names the invoices, as its `subject`, may mean those totals.
pub fn add_up_lines(view: &View, query: &mut FlatQuery, subject: Option<usize>) {
    let labels = query.outputs().into_iter();
    let labels = labels.filter(|term| !term.has_aggregate());
    let aggregates = query.aggregates().into_iter();
    let choosing: Vec<_> = labels
        .chain(aggregates.filter_map(|aggregate| aggregate.filter.as_ref()))
        .chain(&query.conditions)
        .flat_map(Term::parts)
        .collect();
    for total in view.measures_named(WordList::AmountColumn) {
        if subject == Some(total.part) || query.absent.is_some() {
            continue;
        }
        let mut amounts = choosing
            .iter()
            .filter_map(|&part| lines_towards(view, total, part))
            .filter_map(|lines| amount_of(view, lines));
        if let Some(amount) = amounts.next() {
            query.for_each_output(&mut |term| term.replace_in_sums(total, &amount));
        }
    }
}

/// The part that holds the lines of a total, if the way to another part starts with it.
fn lines_towards(view: &View, total: Field, part: usize) -> Option<usize> {
    let first = *parts_on_the_way(view, total.part, part).first()?;
    let are_lines = is_to_many(view, total.part, first) && !is_to_many(view, first, total.part);
    are_lines.then_some(first)
}

fn amount_of(view: &View, lines: usize) -> Option<Term> {
    let only = |list| {
        let mut fields = view.measures_named(list);
        fields.retain(|field| field.part == lines);
        match fields[..] {
            [field] => Some(Term::Field(field)),
            _ => None,
        }
    };
    only(WordList::AmountColumn).or_else(|| {
        Some(Term::Compound(vec![
            only(WordList::QuantityColumn)?,
            Term::text(" * "),
            only(WordList::PriceColumn)?,
        ]))
    })
}
