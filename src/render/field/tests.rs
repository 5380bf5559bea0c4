//! Tests of how columns are named, and their cells written.

use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::testing::{analysed, seeded, step};

/// The title and the cells of the only column of a query, with plain spaces.
fn written(selected: &str, column: &str, cells: Value) -> String {
    let rows: Value = cells
        .as_array()
        .unwrap()
        .iter()
        .map(|cell| json!([cell]))
        .collect();
    let step = analysed(&format!("SELECT {selected} FROM ventes"), &[column], rows);
    let field = &Translator::default().fields(&step)[0];
    let texts: Vec<_> = step
        .table
        .rows
        .iter()
        .map(|row| field.text(&row[0]))
        .collect();
    format!("{}: {}", field.title(), texts.join(" | ")).replace(['\u{a0}', '\u{202f}'], " ")
}

#[test]
fn periods_are_named_only_when_they_are_those_of_the_calendar() {
    for (selected, column, cells, expected) in [
        (
            "month(date) AS mois",
            "mois BIGINT",
            json!([10, null]),
            "Mois: octobre | —",
        ),
        (
            "strftime(date, '%m') AS m",
            "m",
            json!(["08"]),
            "Mois: août",
        ),
        (
            "monthname(date)",
            "monthname(date)",
            json!(["August"]),
            "Mois: août",
        ),
        (
            "date_trunc('month', date) AS mois",
            "mois TIMESTAMP",
            json!(["2006-07-01T00:00:00"]),
            "Mois: juillet 2006",
        ),
        (
            "date_trunc('quarter', date) AS trimestre",
            "trimestre DATE",
            json!(["2006-07-01"]),
            "Trimestre: T3 2006",
        ),
        (
            "dayname(date) AS jour",
            "jour",
            json!(["Monday"]),
            "Jour: lundi",
        ),
        (
            "year(date) AS annee",
            "annee BIGINT",
            json!([2023]),
            "Année: 2023",
        ),
        (
            "month(date - INTERVAL 3 MONTH) AS mois",
            "mois BIGINT",
            json!([1]),
            "Mois: 1",
        ),
        (
            "date_diff('month', date, current_date) AS mois",
            "mois BIGINT",
            json!([3]),
            "Mois: 3",
        ),
    ] {
        assert_eq!(written(selected, column, cells), expected);
    }
}

#[test]
fn money_has_its_cents_unless_the_query_rounded_them_away() {
    for (selected, cells, expected) in [
        (
            "sum(montant) AS ca",
            json!([12.5, 2163320.450000013]),
            "12,50 | 2 163 320,45",
        ),
        (
            "avg(montant) AS ca",
            json!([1234.565, 3.6e-15]),
            "1 234,57 | 0,00",
        ),
        ("round(sum(montant)) AS ca", json!([1231.0]), "1 231"),
        ("min(montant) AS ca", json!([1.859]), "1,859"),
    ] {
        assert_eq!(
            written(selected, "ca DOUBLE", cells),
            format!("Chiffre d'affaires (€): {expected}")
        );
    }
}

#[test]
fn a_share_is_a_percentage_whether_or_not_the_query_multiplied_it() {
    for (selected, column, cell, expected) in [
        (
            "sum(montant) / sum(sum(montant)) OVER () AS part",
            "part",
            0.123_456_7,
            "Part (%): 12,3",
        ),
        (
            "100.0 * sum(montant) / sum(sum(montant)) OVER () AS part",
            "part",
            12.345_678_9,
            "Part (%): 12,3",
        ),
        (
            "avg(CASE WHEN montant < 0 THEN 1 ELSE 0 END) AS avoirs",
            "avoirs",
            0.25,
            "Avoirs (%): 25",
        ),
        (
            "sum(montant) / lag(sum(montant)) OVER () - 1 AS evolution",
            "evolution",
            1.5,
            "Évolution (%): 150",
        ),
        (
            "sum(montant) / (SELECT count(*) FROM ventes) AS panier",
            "panier",
            0.5,
            "Panier (€): 0,50",
        ),
        (
            "sum(montant) / count(*) AS taux_horaire",
            "taux_horaire",
            45.0,
            "Taux horaire (€): 45,00",
        ),
    ] {
        assert_eq!(
            written(selected, &format!("{column} DOUBLE"), json!([cell])),
            expected
        );
    }
}

#[test]
fn other_values_read_as_words_and_no_name_is_sql() {
    for (selected, column, cells, expected) in [
        (
            "montant < 0 AS avoir",
            "avoir BOOLEAN",
            json!([true, false]),
            "Avoir: oui | non",
        ),
        (
            "list(client) AS clients",
            "clients VARCHAR[]",
            json!([["A", "B", "C"], []]),
            "Clients: A, B et C | ",
        ),
        (
            "age(date) AS delai",
            "delai INTERVAL",
            json!(["1 day 02:00:00"]),
            "Délai: 1 j 2 h",
        ),
        (
            "12345678901234 AS siret",
            "siret BIGINT",
            json!([12_345_678_901_234_u64]),
            "Siret: 12345678901234",
        ),
        (
            "count(*) AS n",
            "n BIGINT",
            json!([2023]),
            "Nombre de lignes: 2 023",
        ),
        (
            "max(montant) - min(montant)",
            "(max(montant)-min(montant)) DOUBLE",
            json!([20.0]),
            "Calcul sur montant (€): 20,00",
        ),
    ] {
        assert_eq!(written(selected, column, cells), expected);
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_written_number_is_its_value_rounded_and_never_a_false_zero(
        numbers in prop::collection::vec((-1e6..1e6, -8..4).prop_map(|(digits, power): (f64, i32)| digits * 10_f64.powi(power)), 1..6),
    ) {
        let step = step(&["x DOUBLE"], numbers.iter().map(|number| json!([number])).collect());
        let field = &Translator(Language::English).fields(&step)[0];
        for number in numbers {
            let text = field.text(&number.into()).replace(',', "");
            let decimals = text.split_once('.').map_or(0, |(_, decimals)| decimals.len());
            let read: f64 = text.parse().unwrap();
            prop_assert_eq!(read == 0.0, number == 0.0, "{} as {}", number, text);
            let noise = number.abs() * 1e-14;
            prop_assert!((read - number).abs() <= 0.5 * 10_f64.powi(-(decimals as i32)) + noise, "{number} as {text}");
        }
    }
}
