//! A figure is bound to the row, the column and the unit that its words name.

use serde_json::{Value, json};

use crate::support::*;

const WETTEST: &str = "SELECT ville, round(sum(precipitations_mm), 1) AS pluie FROM meteo WHERE year(date) = 2023 GROUP BY 1 ORDER BY 2 DESC LIMIT 5";
const BY_MONTH: &str = "SELECT month(date) AS mois, round(avg(temperature_moyenne), 1) AS t FROM meteo WHERE ville = 'Paris' AND year(date) = 2023 GROUP BY 1 ORDER BY 1";

fn figure<'a>(turn: &'a Value, text: &str) -> Vec<&'a Value> {
    let figures = turn["figures"].as_array().unwrap().iter();
    figures.filter(|figure| figure["text"] == text).collect()
}

#[tokio::test]
async fn a_figure_of_another_row_is_contradicted_and_sent_back() {
    let app = App::start().await;
    let conversation = app.conversation().await;

    let turn = app
        .replay_in(
            &conversation,
            "Pluie en 2023 ?",
            &[WETTEST],
            "Brest a reçu 1 231 mm et Limoges 1 153,4 mm.",
        )
        .await;

    assert_eq!(unverified(&turn), ["1 231", "1 153,4"]);
    assert_eq!(turn["figures"][0]["contradicted"], true);
    assert_eq!(caution_codes(&turn), [""; 0]);
    assert_contains(
        app.model.last_request().last_message(),
        "The rows contradict: 1 231; 1 153,4",
    );
}

#[tokio::test]
async fn a_figure_of_another_row_is_not_excused_by_its_own_difference() {
    let app = App::start().await;
    let answer =
        "Limoges a reçu 1 231 mm, soit 77,6 mm de plus que Brest. Bordeaux a reçu 1 153,4 mm.";

    let turn = app.replay("Pluie en 2023 ?", &[WETTEST], answer).await;

    assert_eq!(unverified(&turn), ["1 153,4"]);
}

#[tokio::test]
async fn a_number_of_another_kind_is_no_source() {
    let app = App::start().await;
    let warmest = "SELECT ville, round(avg(temperature_moyenne), 1) AS t FROM meteo WHERE year(date) = 2023 GROUP BY 1 ORDER BY 2 DESC LIMIT 5";
    for (query, answer, expected) in [
        (
            BY_MONTH,
            "Juin a atteint 21,7 °C, soit 3 °C au-dessus de la normale. Paris a connu 12 jours de canicule et 8 nuits tropicales.",
            &["3", "12", "8"][..],
        ),
        (
            warmest,
            "Nice arrive en tête avec 17,4 °C et a connu 17 jours de canicule ; Bastia est à 5 jours.",
            &["17", "5"],
        ),
        (warmest, "La requête SELECT donne 57,3 °C.", &["57,3"]),
        (
            "SELECT count(*) FROM meteo WHERE ville = 'Nice' AND year(date) = 2023",
            "Il est tombé 365 mm.",
            &["365"],
        ),
    ] {
        let turn = app.replay("Et en 2023 ?", &[query], answer).await;
        assert_eq!(unverified(&turn), expected, "{answer}");
    }
}

#[tokio::test]
async fn equal_figures_point_at_their_own_rows_and_a_calculation_is_shown() {
    let app = App::start().await;
    let wide = "SELECT month(date) AS mois, round(avg(CASE WHEN ville = 'Paris' THEN temperature_moyenne END), 1) AS paris, round(avg(CASE WHEN ville = 'Lyon' THEN temperature_moyenne END), 1) AS lyon FROM meteo WHERE year(date) = 2023 GROUP BY 1 ORDER BY 1";
    let answer = "En juillet, Lyon atteint 23,9 °C, soit 2,9 °C de plus que Paris. En août, Lyon reste à 23,9 °C.";

    let turn = app.replay("Compare Paris et Lyon.", &[wide], answer).await;

    let rows: Vec<_> = figure(&turn, "23,9")
        .iter()
        .map(|figure| &figure["cell"]["row"])
        .collect();
    assert_eq!(rows, [6, 7]);
    assert_eq!(figure(&turn, "2,9")[0]["calculation"], "23,9 − 21");
    assert_eq!(app.model.calls(), 2);
}

#[tokio::test]
async fn of_all_the_shares_only_the_true_one_passes() {
    let app = App::start().await;
    let query = "SELECT ville, round(sum(precipitations_mm), 1) AS pluie FROM meteo WHERE year(date) = 2023 AND ville IN ('Brest', 'Nice', 'Lyon', 'Lille') GROUP BY 1 ORDER BY 2 DESC";
    let mut passed = Vec::new();
    for share in 11..100 {
        let answer = format!("Brest a reçu 1 153,4 mm, soit {share} % du total.");
        let turn = app
            .replay("Quelle part de la pluie en 2023 ?", &[query], &answer)
            .await;
        if unverified(&turn).is_empty() {
            let rows = turn["steps"][0]["rows"].as_array().unwrap().iter();
            let total: f64 = rows.map(|row| row[1].as_f64().unwrap()).sum();
            passed.push(f64::from(share) - (1153.4 / total * 100.0).round());
        }
    }
    assert_eq!(passed, [0.0]);
}

#[tokio::test]
async fn a_calculation_passes_and_a_near_miss_does_not() {
    let rows = "agence,ca,ventes,budget\nLille,412300,1130,395000\nDijon,287650,905,301000\nPau,153200,610,150000\nMetz,96850,355,110000\n";
    let setup = Setup::new().await.with_file("t.csv", rows);
    let app = setup.with("CAUSETTE_DATA", "t.csv").serve().await;
    let query = "SELECT agence, sum(ca) AS ca, sum(ventes) AS nb_ventes, sum(budget) AS budget FROM t GROUP BY 1 ORDER BY 2 DESC";
    for (sentence, right, wrong) in [
        ("Le total est de # €.", "950 000", "853 150,50"),
        ("Lille réalise 412 300 € (# % du total).", "43", "57"),
        ("Dijon réalise 287 650 €, soit # % du total.", "30", "16"),
        (
            "Les deux premières agences font # % du total.",
            "73,7",
            "71,2",
        ),
        ("Lille devance Dijon de # €.", "124 650", "259 100"),
        ("Lille fait # fois le chiffre de Pau.", "2,7", "3,4"),
        ("Lille dépasse son budget de # %.", "4,4", "2,1"),
        ("À Pau, le CA par vente est de # €.", "251,15", "317,85"),
        ("Lille réalise #€.", "412 k", "288 k"),
        ("Lille réalise # € par mois.", "34 358", "31 715"),
    ] {
        for (figure, expected) in [(right, &[][..]), (wrong, &[wrong])] {
            let answer = sentence.replace('#', figure);
            let turn = app.replay("Et par agence ?", &[query], &answer).await;
            assert_eq!(unverified(&turn), expected, "{answer}: {}", turn["figures"]);
        }
    }
}

#[tokio::test]
async fn a_sentence_with_no_figure_is_checked_too() {
    let app = App::start().await;
    for (query, answer, expected) in [
        (
            WETTEST,
            "Brest est la ville la plus pluvieuse.",
            &["contradiction"][..],
        ),
        (
            WETTEST,
            "Limoges est la ville la plus pluvieuse, devant Brest.",
            &[],
        ),
        (
            WETTEST,
            "La plus pluvieuse est Marseille.",
            &["contradiction"],
        ),
        (
            WETTEST,
            "Tarbes a reçu plus de pluie que Brest.",
            &["contradiction"],
        ),
        (
            BY_MONTH,
            "La température baisse de mars à juin.",
            &["contradiction"],
        ),
        (BY_MONTH, "La température monte de mars à juin.", &[]),
    ] {
        let turn = app.replay("Et en 2023 ?", &[query], answer).await;
        assert_eq!(caution_codes(&turn), expected, "{answer}");
    }
}

#[tokio::test]
async fn a_true_sentence_passes_and_its_false_twin_does_not() {
    let rows = "day,depot,channel,amount,delay_days,status\n\
        2023-01-01,Leeds,Web,400,4,late\n2023-12-31,Derby,Shop,300,5,done\n2023-06-01,Hull,Web,110,6,done\n\
        2024-01-01,Leeds,Shop,350,2,done\n2024-12-31,Derby,Web,520,3,done\n2024-06-01,Hull,Shop,150,7,late\n\
        2024-07-01,Hull,Shop,30,2,late\n";
    let setup = Setup::new().await.with_file("t.csv", rows);
    let app = setup.with("CAUSETTE_DATA", "t.csv").serve().await;
    let by_depot = "SELECT depot, year(day) AS year, sum(amount) AS amount FROM t GROUP BY 1, 2";
    let by_year = "SELECT year(day) AS year, sum(amount) AS amount FROM t GROUP BY 1 ORDER BY 1";
    let delays = "SELECT year(day) AS year, avg(delay_days) AS delay FROM t GROUP BY 1 ORDER BY 1";
    let delays_by_depot = "SELECT depot, avg(delay_days) AS delay FROM t GROUP BY 1";
    let late = "SELECT round(avg((status = 'late')::INTEGER), 4) AS late_rate FROM t";
    let ranking = "SELECT depot, sum(amount) AS amount FROM t GROUP BY 1 ORDER BY 2 DESC";
    let first = format!("{ranking} LIMIT 1");
    let acronyms = "SELECT upper(left(depot, 2)) AS code, sum(amount) AS amount FROM t GROUP BY 1";
    let codes = "SELECT 'D' || sum(amount) AS code, sum(amount) AS amount FROM t GROUP BY depot";
    let total = "SELECT sum(amount) AS amount FROM t";
    for (query, right, wrong) in [
        (
            by_depot,
            "Leeds is the only depot to decline.",
            "Hull is the only depot to grow.",
        ),
        (by_depot, "Seul Leeds recule.", "Seul Derby progresse."),
        (
            by_depot,
            "All depots grew, except Leeds.",
            "All depots grew in 2024.",
        ),
        (
            by_year,
            "It rose by 240, or 29.6%.",
            "It rose by 240, or 22.9%.",
        ),
        (
            ranking,
            "Derby pèse plus du tiers du total.",
            "Derby pèse plus de la moitié du total.",
        ),
        (
            ranking,
            "Derby sold more than twice as much as Hull.",
            "Derby sold twice as much as Leeds.",
        ),
        (
            ranking,
            "Hull (290) est en dessous de Leeds.",
            "Hull (290) a vendu plus que Leeds.",
        ),
        (
            &first,
            "Derby has the highest amount.",
            "Derby has the lowest amount.",
        ),
        (
            ranking,
            "Deux dépôts sur trois dépassent 700.",
            "Deux dépôts sur trois dépassent 800.",
        ),
        (
            ranking,
            "Derby is the only depot above 800.",
            "Derby is the only depot above 700.",
        ),
        (
            ranking,
            "Derby sold more than the others.",
            "Derby sold more than the others combined.",
        ),
        (ranking, "Hull arrive dernier.", "Leeds arrive dernier."),
        (acronyms, "HU sold 290.", "LE sold 290."),
        (codes, "D290 sold 290.", "D291 sold 290."),
        (
            by_year,
            "That is a 30% increase.",
            "That is a 30% decrease.",
        ),
        (
            delays,
            "Deliveries got faster in 2024.",
            "Deliveries got slower in 2024.",
        ),
        (
            delays_by_depot,
            "Leeds is the fastest.",
            "Hull is the fastest.",
        ),
        (
            delays_by_depot,
            "Hull est plus lent que Derby.",
            "Hull est plus rapide que Derby.",
        ),
        (late, "The late rate is 42.9%.", "The late rate is 0.43%."),
        (
            total,
            "Sales come to 1,860 since 2023.",
            "In 2024, sales came to 1,860.",
        ),
    ] {
        for (answer, is_wrong) in [(right, false), (wrong, true)] {
            let turn = app.replay("And then?", &[query], answer).await;
            let is_flagged = !unverified(&turn).is_empty() || !caution_codes(&turn).is_empty();
            assert_eq!(is_flagged, is_wrong, "{answer}: {}", turn["figures"]);
        }
    }
}

#[tokio::test]
async fn what_hidden_rows_contradict_is_told_to_the_person_alone() {
    let mut requests = Vec::new();
    for (city, expected) in [("Limoges", 0), ("Brest", 1)] {
        let app = Setup::new()
            .await
            .with("CAUSETTE_PRIVACY", "schema")
            .serve()
            .await;
        let conversation = app.conversation().await;
        let answer = format!("{city} a reçu {{{{B1}}}} mm. {city} est la plus pluvieuse.");

        let turn = app
            .replay_in(&conversation, "Pluie en 2023 ?", &[WETTEST], &answer)
            .await;
        app.replay_in(&conversation, "Merci", &[""; 0], "De rien.")
            .await;

        assert_eq!(
            (unverified(&turn).len(), caution_codes(&turn).len()),
            (expected, expected),
            "{turn}"
        );
        let sent = app
            .model
            .requests()
            .into_iter()
            .map(|request| request.conversation().replace(city, "X"));
        requests.push(sent.collect::<Vec<_>>());
    }
    assert_eq!(requests[0], requests[1]);
}

#[tokio::test]
async fn each_query_that_the_answer_rests_on_has_its_line() {
    let app = App::start().await;
    let queries = [
        hottest("Toulouse"),
        hottest("Lyon"),
        "SELECT max(date) FROM meteo".into(),
    ];
    let answer =
        "Toulouse a atteint 42,4 °C et Lyon 39,9 °C. Les données vont jusqu'au 31 décembre 2023.";

    let turn = app
        .replay("Compare Toulouse et Lyon en 2023.", &queries, answer)
        .await;

    assert_eq!(
        turn["steps"][1]["description"],
        "maximum de temperature_max · ville = Lyon · année = 2023"
    );
    let page = app
        .replay_on_page("Compare Toulouse et Lyon en 2023.", &queries, answer)
        .await;
    let lines: Vec<_> = page
        .split("class=\"scope\"")
        .skip(1)
        .map(|rest| rest.split("</p>").next().unwrap())
        .collect();
    assert_eq!(lines.len(), 2, "{page}");
    assert_contains(lines[0], "ville = Toulouse");
    assert_contains(lines[1], "ville = Lyon");
}

#[tokio::test]
async fn a_row_with_no_value_is_not_a_row_that_is_absent() {
    let setup = Setup::new()
        .await
        .with_file("t.csv", "nom,prime\nAna,\nLéo,10\n");
    let app = setup.with("CAUSETTE_DATA", "t.csv").serve().await;
    for (query, nothing_matched) in [
        ("SELECT prime FROM t WHERE nom = 'Ana'", false),
        ("SELECT sum(prime) FROM t WHERE nom = 'Ana'", false),
        ("SELECT sum(prime) FROM t WHERE nom = 'Zoé'", true),
    ] {
        let turn = app
            .replay("Quelle prime ?", &[query], "Elle n'est pas renseignée.")
            .await;
        assert_eq!(
            turn["steps"][0]["nothing_matched"], nothing_matched,
            "{query}"
        );
    }
}

#[tokio::test]
async fn a_near_name_is_offered_and_never_used() {
    let setup = Setup::new()
        .await
        .with_file("t.csv", "vendeur,ventes\nMartin,10\nDurand,20\n");
    let app = setup
        .with("CAUSETTE_DATA", "t.csv")
        .with("CAUSETTE_PRIVACY", "schema")
        .serve()
        .await;
    let sales = |name: &str| [format!("SELECT ventes FROM t WHERE vendeur = '{name}'")];

    let near = app
        .replay(
            "Ventes de Martine ?",
            &sales("Martine"),
            "Martine a vendu {{A1}}.",
        )
        .await;
    let same = app
        .replay("Ventes de martin ?", &sales("martin"), "Il a vendu {{A1}}.")
        .await;
    let invented = app
        .replay(
            "Qui a vendu plus de 100 ?",
            &["SELECT vendeur FROM t WHERE ventes > 100"],
            "Le vendeur est Omega.",
        )
        .await;

    let step = &near["steps"][0];
    assert_eq!(
        (&step["rows"], &step["substitutions"]),
        (&json!([]), &json!([]))
    );
    assert_eq!(
        step["suggestions"],
        json!([{"written": "Martine", "stored": "Martin", "column": "vendeur"}])
    );
    assert_lacks(near["answer"].as_str().unwrap(), "10");
    assert_eq!(same["answer"], "Il a vendu 10.");
    assert_eq!(caution_codes(&invented), ["contradiction"]);
}

#[tokio::test]
async fn a_limit_does_not_pass_for_a_total_when_a_cell_rounds_to_it() {
    let rows: String = (0..25)
        .map(|row| format!("R{row},{}.4\n", 10 + 3 * row))
        .collect();
    let setup = Setup::new()
        .await
        .with_file("t.csv", format!("ref,prix\n{rows}"));
    let app = setup.with("CAUSETTE_DATA", "t.csv").serve().await;

    let turn = app
        .replay(
            "Combien de références ?",
            &["SELECT * FROM t LIMIT 10"],
            "Il y a 10 références.",
        )
        .await;

    assert_eq!(unverified(&turn), ["10"]);
}
