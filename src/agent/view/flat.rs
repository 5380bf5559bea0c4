//! A query on the view, before its joins are added.

use super::View;
use super::term::{Aggregate, Term};

#[derive(Clone, Default)]
pub struct FlatQuery {
    /// It reads the view, or columns that its one table lacks. Any other query can run as it is.
    pub needs_view: bool,
    pub is_distinct: bool,
    pub items: Vec<Item>,
    /// All must hold.
    pub conditions: Vec<Term>,
    /// The part of which no row may be related.
    pub absent: Option<usize>,
    pub groups: Vec<Term>,
    pub having: Option<Term>,
    pub order: Vec<Order>,
    /// As SQL, with a space in front.
    pub limit: String,
    /// An aggregate function to apply to the last item, over all the groups.
    pub over_groups: Option<String>,
}

#[derive(Clone)]
pub struct Item {
    pub term: Term,
    pub alias: Option<String>,
}

#[derive(Clone)]
pub struct Order {
    pub term: Term,
    pub is_descending: bool,
}

impl From<Term> for Item {
    fn from(term: Term) -> Self {
        Self { term, alias: None }
    }
}

impl FlatQuery {
    /// The terms that make its result, as opposed to those that choose its rows.
    pub fn outputs(&self) -> Vec<&Term> {
        let items = self.items.iter().map(|item| &item.term);
        let order = self.order.iter().map(|order| &order.term);
        items
            .chain(&self.groups)
            .chain(&self.having)
            .chain(order)
            .collect()
    }

    pub fn for_each_output(&mut self, change: &mut dyn FnMut(&mut Term)) {
        let items = self.items.iter_mut().map(|item| &mut item.term);
        let order = self.order.iter_mut().map(|order| &mut order.term);
        items
            .chain(&mut self.groups)
            .chain(&mut self.having)
            .chain(order)
            .for_each(change);
    }

    pub fn aggregates(&self) -> Vec<&Aggregate> {
        self.outputs()
            .into_iter()
            .flat_map(Term::aggregates)
            .collect()
    }

    pub fn shows_only_aggregates(&self) -> bool {
        self.items.iter().all(|item| item.term.has_aggregate())
    }

    /// The parts that it reads, those of its result first.
    pub fn parts(&self) -> Vec<usize> {
        let terms = self.outputs().into_iter().chain(&self.conditions);
        let mut parts = Vec::new();
        for part in terms.flat_map(Term::parts).chain(self.absent) {
            if !parts.contains(&part) {
                parts.push(part);
            }
        }
        parts
    }

    pub fn to_flat_sql(&self, view: &View) -> String {
        let clause = |keyword: &str, terms: Vec<String>, separator: &str| match terms.is_empty() {
            true => String::new(),
            false => format!(" {keyword} {}", terms.join(separator)),
        };
        let write = |term: &Term| term.to_flat_sql(view);
        let items: Vec<_> = self.items.iter().map(|item| write(&item.term)).collect();
        let order = self.order.iter().map(|order| {
            let direction = if order.is_descending { "DESC" } else { "ASC" };
            format!("{} {direction}", write(&order.term))
        });
        [
            format!("SELECT {}", if self.is_distinct { "DISTINCT " } else { "" }),
            format!("{} FROM {}", items.join(", "), view.name),
            clause(
                "WHERE",
                self.conditions.iter().map(write).collect(),
                " AND ",
            ),
            clause("GROUP BY", self.groups.iter().map(write).collect(), ", "),
            clause("HAVING", self.having.iter().map(write).collect(), ""),
            clause("ORDER BY", order.collect(), ", "),
            self.limit.clone(),
        ]
        .concat()
    }
}
