//! Tests of the choice of a chart, and of its data.

use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::domain::ChartKind::{Bar, Line, Scatter};
use crate::testing::{seeded, step};

#[test]
fn the_shape_of_a_result_chooses_its_chart() {
    let cloud: Vec<_> = (0..20)
        .map(|index| json!([index * 7 % 20, index * 3 % 11]))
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
        assert_eq!(Charts::of(&step).default_kind(), expected, "{columns:?}");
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
        Charts::of(&step).default_kind()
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
    let chart = Charts::of(&years)
        .specification(Line, Translator::default())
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
    assert_eq!(chart["title"], "T par annee");
    assert_eq!(chart["data"]["values"][0]["tip"], "2018 · 1,5");
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn every_chart_that_is_offered_can_be_built(
        columns in prop::collection::vec(prop::sample::select(vec![
            "a", "annee BIGINT", "mois BIGINT", "d DATE", "x DOUBLE", "l BIGINT[]",
        ]), 1..5),
        cells in prop::collection::vec(prop::sample::select(vec![
            json!(null), json!(1), json!(12), json!(2020), json!(-0.5), json!("NaN"),
            json!("2020-02-29"), json!("infinity"), json!([1]),
        ]), 0..24),
    ) {
        let step = step(&columns, json!(cells.chunks_exact(columns.len()).collect::<Vec<_>>()));
        let charts = Charts::of(&step);
        for &kind in charts.kinds() {
            let chart = charts.specification(kind, Translator::default());
            prop_assert!(chart.is_some_and(|chart| chart["data"]["values"].is_array()));
        }
    }
}
