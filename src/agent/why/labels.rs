//! The labels that the rows behind a figure have: their own, and those of the tables that they refer to.

use super::figures::Rows;
use crate::agent::view::Lookup;
use crate::sql::Dialect;

/// As from the lines of an order, through the order and its customer, to the customer's country.
const MAX_HOPS: usize = 3;

#[derive(Clone)]
pub struct Label {
    pub table: String,
    pub column: String,
    /// The keys that lead to it. With its table and its column, this tells it from any other.
    pub path: String,
    pub sql: String,
    /// What must be added to the FROM clause.
    pub joins: String,
}

pub fn labels(rows: &Rows, lookups: &[Lookup], dialect: &Dialect) -> Vec<Label> {
    let own = rows
        .columns
        .iter()
        .filter(|(_, stored)| stored.column.is_text());
    let mut labels: Vec<_> = own
        .map(|(sql, stored)| Label {
            table: stored.table.clone(),
            column: stored.column.name.clone(),
            path: String::new(),
            sql: sql.clone(),
            joins: String::new(),
        })
        .collect();
    let mut routes: Vec<Route> = Vec::new();
    for lookup in lookups {
        let sql_of = |name: &str| {
            let mut columns = rows.columns.iter();
            columns
                .find(|(_, stored)| stored.table == lookup.child.name && stored.column.name == name)
                .map(|(sql, _)| sql.clone())
        };
        if let Some(keys) = lookup.columns.iter().map(|(own, _)| sql_of(own)).collect() {
            routes.push(Route {
                hops: vec![lookup],
                keys,
            });
        }
    }
    let mut index = 0;
    while let Some(route) = routes.get(index).cloned() {
        labels.extend(route.labels(dialect));
        let last = route.hops[route.hops.len() - 1];
        let is_new = |next: &Lookup| {
            route.hops.iter().all(|hop| {
                hop.child.name != next.parent.name && hop.parent.name != next.parent.name
            })
        };
        let onward = lookups.iter().filter(|next| {
            next.child.name == last.parent.name && is_new(next) && route.hops.len() < MAX_HOPS
        });
        routes.extend(onward.map(|next| Route {
            hops: [&route.hops[..], &[next]].concat(),
            keys: route.keys.clone(),
        }));
        index += 1;
    }
    labels
}

#[derive(Clone)]
struct Route<'a> {
    hops: Vec<&'a Lookup<'a>>,
    /// The SQL of the columns that it starts from.
    keys: Vec<String>,
}

impl Route<'_> {
    fn labels(&self, dialect: &Dialect) -> Vec<Label> {
        let last = self.hops[self.hops.len() - 1];
        let columns = last
            .parent
            .columns
            .iter()
            .map(|described| &described.column);
        let texts = columns.filter(|column| {
            column.is_text() && last.columns.iter().all(|(_, key)| *key != column.name)
        });
        texts
            .map(|column| self.label(&column.name, dialect))
            .collect()
    }

    fn label(&self, column: &str, dialect: &Dialect) -> Label {
        let quoted = |name: &str| dialect.quoted_identifier(name);
        let (mut joins, mut keys) = (String::new(), self.keys.clone());
        for (index, hop) in self.hops.iter().enumerate() {
            let alias = format!("lookup_{}", index + 1);
            let parent_keys: Vec<_> = hop.columns.iter().map(|(_, key)| quoted(key)).collect();
            let next = self.hops.get(index + 1);
            let wanted: Vec<_> = next.map_or(vec![quoted(column)], |next| {
                next.columns.iter().map(|(own, _)| quoted(own)).collect()
            });
            let mut table = dialect.table_name(hop.parent);
            // A key that is listed twice must not count its rows twice. It shows under both its labels.
            if !hop.is_parent_unique {
                let one_value = |name: &String| match next {
                    Some(_) => format!("min({name}) AS {name}"),
                    None => format!(
                        "CASE WHEN min({name}) = max({name}) THEN min({name}) ELSE concat(max({name}), ' / ', min({name})) END AS {name}"
                    ),
                };
                let values: Vec<_> = wanted.iter().map(one_value).collect();
                table = format!(
                    "(SELECT {0}, {1} FROM {table} GROUP BY {0})",
                    parent_keys.join(", "),
                    values.join(", ")
                );
            }
            let equalities: Vec<_> = keys
                .iter()
                .zip(&parent_keys)
                .map(|(own, other)| format!("{own} = {alias}.{other}"))
                .collect();
            joins += &format!(
                " LEFT JOIN {table} AS {alias} ON {}",
                equalities.join(" AND ")
            );
            keys = wanted
                .iter()
                .map(|name| format!("{alias}.{name}"))
                .collect();
        }
        let path: Vec<_> = self.hops.iter().map(|hop| hop.columns[0].0).collect();
        Label {
            table: self.hops[self.hops.len() - 1].parent.name.clone(),
            column: column.into(),
            path: path.join(" "),
            sql: keys.concat(),
            joins,
        }
    }
}
