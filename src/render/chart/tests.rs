//! Tests of the choice of a chart, and of its data.

use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::domain::ChartKind::{Bar, Heatmap, Line, Scatter, StackedBar, Waterfall, Years};
use crate::domain::Language;
use crate::testing::{analysed, seeded, step};

const FRENCH: Translator = Translator(Language::French);

#[test]
fn the_shape_of_a_result_chooses_its_chart() {
    let cloud: Vec<_> = (0..20)
        .map(|index| json!([index * 7 % 20 * 35, index * 3 % 11]))
        .collect();
    for (columns, rows, expected) in [
        (&["total DOUBLE"][..], json!([[1.0]]), None),
        (&["ville"], json!([["Metz"], ["Pau"]]), None),
        (
            &["client_id BIGINT", "nom"],
            json!([[1, "a"], [2, "b"]]),
            None,
        ),
        (
            &["ville", "total DECIMAL(9,2)"],
            json!([["Metz", "2.50"], ["Pau", "1.00"]]),
            Some(Bar),
        ),
        (
            &["annee BIGINT", "jours BIGINT"],
            json!([[2019, 3], [2020, 1], [2022, 2]]),
            Some(Line),
        ),
        (
            &["annee BIGINT", "jours BIGINT"],
            json!([[2019, 3], [2022, 2], [2020, 1]]),
            Some(Bar),
        ),
        (
            &["periode", "ville", "t DOUBLE"],
            json!([
                ["2020-01", "a", 1.0],
                ["2020-02", "a", 3.0],
                ["2020-03", "a", 2.0],
                ["2020-01", "b", 2.0]
            ]),
            Some(Line),
        ),
        (
            &["altitude BIGINT", "pluie BIGINT"],
            json!(cloud),
            Some(Scatter),
        ),
    ] {
        let step = step(columns, rows);
        assert_eq!(
            Charts::of(&step, FRENCH).default_kind(),
            expected,
            "{columns:?}"
        );
    }
}

#[test]
fn a_hint_is_taken_only_when_it_suits() {
    let ranking = step(
        &["ville", "a DOUBLE", "b DOUBLE"],
        json!([["Metz", 2.0, 1.0], ["Pau", 1.0, 5.0]]),
    );
    let hinted = |hint| {
        let step = Step {
            chart_hint: Some(hint),
            ..ranking.clone()
        };
        Charts::of(&step, FRENCH).default_kind()
    };
    assert_eq!(hinted(Scatter), Some(Scatter));
    assert_eq!(hinted(Line), Some(Bar));
    assert_eq!(hinted(ChartKind::None), None);
}

#[test]
fn a_missing_period_breaks_the_line() {
    let years = step(
        &["annee BIGINT", "t DOUBLE"],
        json!([[2018, 1.5], [2019, null], [2020, 2.0], [2022, 3.0]]),
    );
    let chart = Charts::of(&years, FRENCH)
        .specification(Line, None, None)
        .unwrap();
    let drawn: Vec<_> = chart["data"]["values"]
        .as_array()
        .unwrap()
        .iter()
        .map(|datum| json!([datum["x"], datum["y"]]))
        .collect();
    assert_eq!(
        json!(drawn),
        json!([
            [2018.0, 1.5],
            [2019.0, null],
            [2020.0, 2.0],
            [2021.0, null],
            [2022.0, 3.0]
        ])
    );
    assert_eq!(chart["title"], "T par année");
    assert_eq!(chart["data"]["values"][0]["tip"], "2018 · 1,5");
}

/// The default chart: its kind, its title, and the tooltip of its first mark.
fn default_chart(step: &Step) -> (ChartKind, String, String) {
    let charts = Charts::of(step, FRENCH);
    let kind = charts.default_kind().unwrap();
    let chart = charts.specification(kind, None, None).unwrap();
    let plain = |text: &Value| text.as_str().unwrap().replace(['\u{a0}', '\u{202f}'], " ");
    (
        kind,
        plain(&chart["title"]),
        plain(&chart["data"]["values"][0]["tip"]),
    )
}

#[test]
fn the_analysis_of_a_query_chooses_what_is_drawn_and_words_its_title() {
    let by_two = |first: Vec<Value>, second: Vec<Value>| -> Value {
        let pairs = first
            .iter()
            .flat_map(|one| second.iter().map(move |other| (one, other)));
        pairs
            .zip(1..)
            .map(|((one, other), index)| json!([one, other, f64::from(index * 7 % 10) / 10.0]))
            .collect()
    };
    let numbers = |range: std::ops::RangeInclusive<i32>| range.map(Value::from).collect::<Vec<_>>();
    let clients = |count: i32| {
        (0..count)
            .map(|index| json!(format!("C{index}")))
            .collect::<Vec<_>>()
    };
    for (sql, columns, rows, kind, title, tip) in [
        (
            "SELECT rank() OVER (ORDER BY sum(montant) DESC) AS place, client, count(*) AS factures, sum(montant) AS ca \
             FROM ventes WHERE date >= '2026-04-01' AND date < '2026-05-01' GROUP BY client",
            &["place BIGINT", "client", "factures BIGINT", "ca DOUBLE"][..],
            json!([[1, "A", 2, 30.0], [2, "B", 9, 20.0], [3, "C", 1, 10.0]]),
            Bar,
            "Chiffre d'affaires par client en avril 2026",
            "A · 30,00 €",
        ),
        (
            "SELECT year(date) AS annee, month(date) AS mois, sum(montant) AS ca FROM ventes \
             WHERE client = 'Durand' AND year(date) IN (2020, 2026) GROUP BY ALL",
            &["annee BIGINT", "mois BIGINT", "ca DOUBLE"],
            by_two(vec![json!(2020), json!(2026)], numbers(1..=3)),
            Years,
            "Chiffre d'affaires par mois et par année pour Durand en 2020 et 2026",
            "janvier · 2020 · 0,70 €",
        ),
        (
            "SELECT client, year(date) AS annee, sum(montant) FROM ventes WHERE year(date) >= 2020 GROUP BY ALL",
            &["client", "annee BIGINT", "sum(montant) DOUBLE"],
            by_two(clients(9), numbers(2020..=2023)),
            Heatmap,
            "Montant par année et par client depuis 2020",
            "2020 · C0 · 0,70 €",
        ),
        (
            "SELECT client, quarter(date), sum(montant) / sum(sum(montant)) OVER (PARTITION BY quarter(date)) AS part \
             FROM ventes GROUP BY client, quarter(date)",
            &["client", "quarter(date) BIGINT", "part DOUBLE"],
            by_two(clients(2), numbers(1..=4)),
            StackedBar,
            "Part par trimestre et par client",
            "T1 · C0 · 70 %",
        ),
        (
            "SELECT client, sum(montant) FILTER (year(date) = 2026) - sum(montant) FILTER (year(date) = 2025) AS ecart \
             FROM ventes GROUP BY 1",
            &["client", "ecart DOUBLE"],
            json!([["A", 50.0], ["B", -20.0]]),
            Waterfall,
            "Écart par client",
            "A · +50,00 €",
        ),
    ] {
        assert_eq!(
            default_chart(&analysed(sql, columns, rows)),
            (kind, title.into(), tip.into())
        );
    }
}

#[test]
fn money_that_is_counted_in_thousands_keeps_its_currency() {
    let sql = "SELECT client, sum(montant) / 1000 AS a, sum(montant) / 1000 * 1000 AS b, sum(montant) / 12 AS c, \
        1000 / sum(montant) AS d FROM ventes GROUP BY 1";
    let columns = ["client", "a DOUBLE", "b DOUBLE", "c DOUBLE", "d DOUBLE"];
    let result = analysed(sql, &columns, json!([["A", 1.0, 1000.0, 83.3, 1.0]]));
    let units: Vec<_> = result
        .headings
        .iter()
        .map(|heading| heading.unit.as_deref())
        .collect();
    assert_eq!(units, [None, Some("k€"), Some("€"), None, None]);
}

#[test]
fn a_number_that_names_a_row_is_no_measure() {
    for (name, numbers) in [("commande", [5021, 880, 7314]), ("x", [2, 1, 3])] {
        let rows = json!([[numbers[0], 100], [numbers[1], 400], [numbers[2], 50]]);
        let (kind, _, tip) =
            default_chart(&step(&[&format!("{name} BIGINT"), "total BIGINT"], rows));
        assert_eq!((kind, tip), (Bar, format!("{} · 100", numbers[0])));
    }
}

#[test]
fn another_unit_is_another_choice_and_money_is_shortened() {
    let sql = "SELECT client, sum(montant) AS ca, count(*) AS factures FROM ventes GROUP BY 1";
    let result = analysed(
        sql,
        &["client", "ca DOUBLE", "factures BIGINT"],
        json!([["A", 2.5e6, 2e6], ["B", 84_500.0, 3e6]]),
    );
    let charts = Charts::of(&result, FRENCH);
    let names: Vec<_> = charts
        .measure_choices()
        .into_iter()
        .map(|choice| choice.name)
        .collect();
    assert_eq!(names, ["Chiffre d'affaires", "Factures"]);

    let labels = |t| {
        let chart = Charts::of(&result, t)
            .specification(Bar, None, None)
            .unwrap();
        let values = chart["data"]["values"].as_array().unwrap().iter();
        values
            .map(|datum| datum["label"].clone())
            .collect::<Value>()
    };
    assert_eq!(labels(FRENCH), json!(["2,5\u{a0}M€", "84,5\u{a0}k€"]));
    assert_eq!(
        labels(Translator(Language::English)),
        json!(["€2.5M", "€84.5k"])
    );
    assert_eq!(charts.specification(Bar, Some(0), None), None);
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn every_chart_that_is_offered_can_be_built(
        columns in prop::collection::vec(prop::sample::select(vec![
            "a", "annee BIGINT", "mois BIGINT", "d DATE", "x DOUBLE", "l BIGINT[]",
            "trimestre BIGINT", "semaine BIGINT", "ecart DOUBLE", "montant DOUBLE", "i INTERVAL", "b",
        ]), 1..5),
        cells in prop::collection::vec(prop::sample::select(vec![
            json!(null), json!(1), json!(12), json!(2020), json!(-0.5), json!("NaN"),
            json!("2020-02-29"), json!("infinity"), json!([1]), json!(2021), json!(3), json!("mars"), json!(1e300), json!("2 days"),
        ]), 0..24),
    ) {
        let step = step(&columns, json!(cells.chunks_exact(columns.len()).collect::<Vec<_>>()));
        let charts = Charts::of(&step, FRENCH);
        for choice in charts.measure_choices() {
            for kind in choice.kinds {
                let annotations = Annotations { cautions: Vec::new(), file_name: Box::new(str::to_owned) };
                let chart = charts.specification(kind, choice.column, Some(annotations));
                prop_assert!(chart.is_some_and(|chart| chart["data"]["values"].is_array()), "{kind:?}");
            }
        }
    }
}
