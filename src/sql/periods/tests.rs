use jiff::civil::date;
use proptest::prelude::*;

use super::*;
use crate::domain::{Month, RunPeriod};
use crate::sql::DUCKDB;
use crate::testing::{schema, seeded};

/// A question and its conditions, asked on 5 December 2026 of data that ends with November.
fn moved(question: &str, conditions: &str, period: &str) -> Result<(String, String), Obstacle> {
    let (schema, notes) = (schema(), Notes::parse("fiscal_year_starts = 4").unwrap());
    let context = Context {
        question,
        today: date(2026, 12, 5),
        data_days: Some((date(2025, 12, 1), date(2026, 11, 30))),
        dialect: &DUCKDB,
        schema: &schema,
        notes: &notes,
    };
    let start = "SELECT sum(montant) FROM ventes WHERE ";
    let sql = format!("{start}{conditions}");
    let periods = Periods::of([sql.as_str()], &context);
    let moved = periods.moved_to(RunPeriod::parse(period, 4).unwrap().months)?;
    let question = periods.rewording(&moved.moves).apply(question);
    Ok((question, moved.queries[0].replace(start, "")))
}

#[test]
fn a_query_and_its_question_move_together_and_keep_their_style() {
    for (question, conditions, period, new_question, new_conditions) in [
        (
            "CA de novembre 2026",
            "date BETWEEN '2026-11-01' AND '2026-11-30 23:59:59'",
            "2027-02",
            "CA de février 2027",
            "date BETWEEN '2027-02-01' AND '2027-02-28 23:59:59'",
        ),
        (
            "What were the sales in Nov. 2026?",
            "strftime(date, '%Y-%m') = '2026-11' -- the month",
            "2026-12",
            "What were the sales in Dec. 2026?",
            "strftime(date, '%Y-%m') = '2026-12' -- the month",
        ),
        (
            "Les sept clients de septembre",
            "year(date) = 2026 AND month(date) = 9",
            "2027-04",
            "Les sept clients d'avril",
            "year(date) = 2027 AND month(date) = 4",
        ),
        (
            "CA de novembre",
            "month(date) = 11",
            "2026-12",
            "CA de décembre",
            "(year(date) = 2026 AND month(date) = 12)",
        ),
        (
            "Ce client en mars 2026",
            "client = 'Mars' AND date LIKE '2026-03%'",
            "2026-05",
            "Ce client en mai 2026",
            "client = 'Mars' AND date LIKE '2026-05%'",
        ),
        (
            "CA de l'exercice 2026-27",
            "date >= '2026-04-01' AND date < '2027-04-01'",
            "2027-04",
            "CA de l'exercice 2027-28",
            "date >= '2027-04-01' AND date < '2028-04-01'",
        ),
        (
            "Depuis le début de l'exercice",
            "date >= '2026-04-01'",
            "2026-10",
            "Depuis le début de l'exercice",
            "(date >= '2026-04-01' AND date < DATE '2026-11-01')",
        ),
        (
            "Depuis le début de l'exercice",
            "date BETWEEN '2026-04-01' AND '2026-12-05'",
            "2027-05",
            "Depuis le début de l'exercice",
            "date BETWEEN '2027-04-01' AND '2027-05-31'",
        ),
        (
            "CA du T2 2026",
            "date >= '2026-07-01' AND date < '2026-10-01'",
            "2026-Q4",
            "CA du T4 2026",
            "date >= '2027-01-01' AND date < '2027-04-01'",
        ),
        (
            "Les trois derniers mois",
            "date >= '2026-04-01' AND date < '2026-07-01'",
            "2026-07",
            "Les trois derniers mois",
            "date >= '2026-05-01' AND date < '2026-08-01'",
        ),
        (
            "Le mois dernier",
            "date_trunc('month', date) = date_trunc('month', current_date - INTERVAL 1 MONTH)",
            "2026-12",
            "Le mois dernier",
            "date_trunc('month', date) = date_trunc('month', DATE '2027-01-31' - INTERVAL 1 MONTH)",
        ),
        (
            "Le total",
            "montant > 2026",
            "2027-01",
            "Le total",
            "montant > 2026",
        ),
    ] {
        assert_eq!(
            moved(question, conditions, period),
            Ok((new_question.into(), new_conditions.into()))
        );
    }
}

#[test]
fn what_cannot_be_moved_is_refused() {
    assert_eq!(
        moved(
            "Semaine 45",
            "year(date) = 2026 AND week(date) = 45",
            "2026-12"
        ),
        Err(Obstacle::Unclear)
    );
    assert_eq!(
        moved("Novembre", "date LIKE '2026-11%'", "2026-Q3"),
        Err(Obstacle::ShorterPeriod)
    );
}

fn conditions() -> impl Strategy<Value = String> {
    let test = "(date|year\\(date\\)|month\\(date\\)|quarter\\(date\\)|client) (=|<|>=|<>|LIKE) \
        ('(0001|2026|9999)-(01|04|12)-(01|15|31)'|'2026-(01|12)'|'nov.-26'|'é'|202[0-9]|1[0-3]|0|202611)";
    prop::collection::vec((test, "AND|AND|OR"), 1..5).prop_map(|parts| {
        let parts = parts
            .into_iter()
            .map(|(test, link)| format!("{test} {link} "));
        parts.collect::<String>() + "TRUE"
    })
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn any_query_that_moves_is_still_a_query(conditions in conditions(), months in 0..40) {
        let period = (Month::new(2025, 1) + months).to_string();
        if let Ok((_, conditions)) = moved("Depuis T1, en nov. 2026", &conditions, &period) {
            prop_assert!(crate::sql::tree::expression(&conditions, &DUCKDB).is_some(), "{}", conditions);
        }
    }
}
