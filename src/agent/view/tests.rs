//! `tests/causette/flat_view.rs` checks the rows that queries give. Here, no text may cause a panic.

use proptest::prelude::*;

use super::*;
use crate::sql::tree::parse;
use crate::testing::{schema, seeded};

/// `ventes` refers to `clients`, and nothing refers to `notes`.
fn view() -> View {
    let mut schema = schema();
    for name in ["clients", "notes"] {
        let table = TableSchema {
            name: name.into(),
            ..schema.tables[0].clone()
        };
        schema.tables.push(table);
    }
    let reference = Reference {
        child: 0,
        parent: 1,
        columns: vec![(0, 0)],
        is_parent_unique: true,
        is_declared: true,
    };
    let keys = Keys {
        unique: vec![vec![], vec![0], vec![]],
        references: vec![reference],
    };
    View::new(Arc::new(schema), &DUCKDB, keys)
}

fn term() -> impl Strategy<Value = String> {
    let leaf = "(ventes|clients|notes)\\.(client|date|montant)|montant|1|'a'|count\\((ventes\\.|clients\\.)?\\*\\)";
    leaf.prop_recursive(3, 8, 3, |inner| {
        let function = "sum|avg|max|count|year|percent|change|round";
        prop_oneof![
            (function, prop::collection::vec(inner.clone(), 0..4))
                .prop_map(|(name, terms)| format!("{name}({})", terms.join(", "))),
            (inner.clone(), "[-*>=]|AND|OR", inner)
                .prop_map(|(left, operator, right)| format!("({left} {operator} {right})")),
        ]
    })
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn any_query_becomes_valid_sql_or_is_refused(
        items in prop::collection::vec(term(), 1..3),
        clauses in prop::array::uniform4(prop::option::of(term())),
        one_winner: bool,
        has_none: bool,
        whole_rows: bool,
    ) {
        let mut sql = format!("SELECT {} FROM data", items.join(", "));
        for (keyword, term) in ["WHERE", "GROUP BY", "HAVING", "ORDER BY"].iter().zip(clauses) {
            sql.extend(term.map(|term| format!(" {keyword} {term}")));
        }
        if let Ok(Some(real)) = view().real_sql(&sql, Wishes { one_winner, has_none, whole_rows, ..Wishes::default() }) {
            prop_assert!(parse(&real, &DUCKDB).is_some() && !real.contains("data"), "{sql}\n{real}");
        }
    }
}

#[test]
fn a_query_that_needs_no_help_is_left_alone() {
    for sql in [
        "SELECT client, montant FROM ventes",
        "SELECT 1",
        "FROM ventes JOIN clients USING (client)",
    ] {
        assert_eq!(view().real_sql(sql, Wishes::default()), Ok(None), "{sql}");
    }
}
