//! Queries on the flat view, which Causette turns into joins. The files declare no key.

use serde_json::{Value, json};

use crate::support::*;

const CLIENTS: &str =
    "code,nom,ville\nC1,Durand,Pau\nC2,Durand,Metz\nC3,Morel,Pau\nC4,Petit,Agen\n";
const COMMANDES: &str = "numero,code_client,jour,port\n1,C1,2024-01-05,10\n2,C1,2024-02-05,10\n\
                         3,C2,2025-01-07,7\n4,C3,2025-03-09,1\n";
const LIGNES: &str =
    "num_commande,produit_id,montant\n1,1,100\n1,2,50\n1,2,25\n2,1,200\n3,3,30\n4,1,5\n4,3,40\n";
const PRODUITS: &str =
    "id,libelle,rayon,stock\n1,Scie,Outils,4\n2,Lime,Outils,2\n3,Colle,Chimie,3\n";

pub async fn shop() -> Setup {
    Setup::new()
        .await
        .with_file("shop/clients.csv", CLIENTS)
        .with_file("shop/commandes.csv", COMMANDES)
        .with_file("shop/lignes.csv", LIGNES)
        .with_file("shop/produits.csv", PRODUITS)
        .with("CAUSETTE_DATA", "shop")
        .with("CAUSETTE_TOOL_CALLS", "text")
}

async fn step(app: &App, query: &str) -> Value {
    app.model.forget();
    app.model.will([says(query), says("Voilà.")]);
    let turn = app
        .ask(&app.conversation().await, "Le nom et le chiffre ?")
        .await;
    assert_eq!(turn["steps"][0]["error"], Value::Null, "{query}: {turn}");
    turn["steps"][0].clone()
}

#[tokio::test]
async fn each_shape_of_query_gives_the_right_rows() {
    let app = shop().await.serve().await;
    for (query, rows) in [
        (
            "SELECT sum(lignes.montant) FROM data WHERE clients.ville = 'Pau'",
            json!([[420]]),
        ),
        (
            "SELECT sum(montant) FROM lignes WHERE rayon = 'Chimie'",
            json!([[70]]),
        ),
        (
            "SELECT count(clients.*) FROM data WHERE produits.rayon = 'Outils'",
            json!([[2]]),
        ),
        (
            "SELECT produits.rayon, count(commandes.*) FROM data",
            json!([["Outils", 3], ["Chimie", 2]]),
        ),
        (
            "SELECT produits.rayon, sum(commandes.port) FROM data",
            json!([["Outils", 21], ["Chimie", 8]]),
        ),
        // Two customers have one name.
        (
            "SELECT clients.nom FROM data GROUP BY clients.nom ORDER BY sum(lignes.montant) DESC",
            json!([["Durand", 375], ["Morel", 45], ["Durand", 30]]),
        ),
        (
            "SELECT lignes.produit_id FROM data GROUP BY lignes.produit_id ORDER BY count(lignes.*) DESC LIMIT 1",
            json!([["Scie", 1, 3]]),
        ),
        (
            "SELECT clients.nom FROM data WHERE NOT EXISTS (SELECT * FROM commandes)",
            json!([["Petit"]]),
        ),
        (
            "SELECT count(clients.*) FROM data WHERE year(commandes.jour) = 2024 AND NOT EXISTS (SELECT * FROM commandes)",
            json!([[3]]),
        ),
        (
            "SELECT percent(sum(lignes.montant), libelle = 'Lime') FROM data WHERE commandes.numero < 3",
            json!([[20.0]]),
        ),
        (
            "SELECT change(sum(lignes.montant), year(commandes.jour) = 2024, year(commandes.jour) = 2025) FROM data",
            json!([[375, 75, -300, -80.0]]),
        ),
        (
            "SELECT avg(sum(lignes.montant)) FROM data GROUP BY commandes.numero",
            json!([[112.5]]),
        ),
        (
            "SELECT produits.libelle FROM data WHERE produits.stock > avg(produits.stock)",
            json!([["Scie"]]),
        ),
        (
            "SELECT count(clients.*) FROM data GROUP BY clients.code HAVING count(commandes.*) > 1",
            json!([[1]]),
        ),
        (
            "WITH totals AS (SELECT ville, sum(montant) AS total FROM data GROUP BY ville) SELECT max(total) FROM totals",
            json!([[420]]),
        ),
        (
            "SELECT ville FROM data WHERE rayon = 'Chimie' EXCEPT SELECT ville FROM data WHERE rayon = 'Outils'",
            json!([["Metz"]]),
        ),
    ] {
        let step = step(&app, query).await;
        assert_eq!(step["rows"], rows, "{query}\n{}", step["sql"]);
        assert_lacks(step["sql"].as_str().unwrap(), "FROM data");
    }
}

#[tokio::test]
async fn the_wording_of_the_question_mends_a_small_models_usual_slips() {
    let app = shop().await.serve().await;
    for (question, query, rows) in [
        (
            "Nom des clients sans commande",
            "SELECT nom FROM data WHERE numero IS NULL",
            json!([["Petit"]]),
        ),
        (
            "Nom des clients qui n'ont aucun produit en Chimie",
            "SELECT nom FROM data WHERE rayon != 'Chimie'",
            json!([["Durand"], ["Petit"]]),
        ),
        (
            "Le nom du meilleur article",
            "SELECT libelle, montant FROM data ORDER BY montant DESC LIMIT 1",
            json!([["Scie", 305]]),
        ),
        (
            "Combien par commande, en moyenne ?",
            "SELECT avg(montant) FROM data",
            json!([[112.5]]),
        ),
        (
            "Combien par an, en moyenne ?",
            "SELECT avg(sum(port)) FROM data WHERE jour IS NOT NULL",
            json!([[14.0]]),
        ),
        (
            "Le port par an",
            "SELECT jour, sum(port) FROM data GROUP BY jour",
            json!([[2024, 20], [2025, 8]]),
        ),
        (
            "Quel est le montant à Pau ?",
            "SELECT montant FROM data WHERE ville = 'Pau'",
            json!([[420]]),
        ),
        ("Le stock moyen", "SELECT stock FROM data", json!([[3.0]])),
        (
            "Combien de villes ?",
            "SELECT count(ville) FROM data",
            json!([[3]]),
        ),
        (
            "Combien de commandes en Outils ?",
            "SELECT count(*) FROM data WHERE rayon = 'Outils'",
            json!([[3]]),
        ),
        (
            "Nom du produit le plus stocké",
            "SELECT max(stock) FROM data",
            json!([["Scie", 4]]),
        ),
        (
            "Classe nos plus grosses commandes",
            "SELECT numero FROM data WHERE numero < 3 ORDER BY montant DESC",
            json!([[2, 200], [1, 175]]),
        ),
        (
            "Combien de port à Pau et à Metz ?",
            "SELECT sum(port) FROM data WHERE ville IN ('Pau', 'Metz') GROUP BY ville",
            json!([["Pau", 21], ["Metz", 7]]),
        ),
        (
            "Quel pourcentage des commandes vient de Pau ?",
            "SELECT percent(count(ville), ville = 'Pau') FROM data",
            json!([[75.0]]),
        ),
        (
            "Le montant de notre plus grosse commande",
            "SELECT max(montant) FROM data",
            json!([[2, 200]]),
        ),
        (
            "Nom du produit qui a fait le plus de chiffre",
            "SELECT libelle, max(montant) FROM data",
            json!([["Scie", 305]]),
        ),
        (
            "Qui a fait le meilleur chiffre ? Son nom",
            "SELECT libelle, montant FROM data GROUP BY libelle, montant ORDER BY montant DESC LIMIT 1",
            json!([["Scie", 305]]),
        ),
        (
            "Le nom de celui qui a le stock le plus faible",
            "SELECT libelle, stock FROM data ORDER BY stock DESC LIMIT 1",
            json!([["Lime", 2]]),
        ),
        (
            "Lequel a le plus gros stock ? Son nom",
            "SELECT max(stock) FROM data",
            json!([["Scie", 4]]),
        ),
        (
            "Le nom de ceux qui n'ont rien pris en 2024",
            "SELECT nom FROM data WHERE year(jour) = 2024 AND port IS NOT NULL",
            json!([["Durand"], ["Morel"], ["Petit"]]),
        ),
        (
            "Le montant moyen d'une commande",
            "SELECT avg(montant) FROM data",
            json!([[112.5]]),
        ),
        (
            "Le panier moyen",
            "SELECT avg(montant) FROM data",
            json!([[112.5]]),
        ),
        (
            "Le panier moyen par ville",
            "SELECT ville, avg(montant) FROM data WHERE numero > 1 GROUP BY ville",
            json!([["Pau", 122.5], ["Metz", 30.0]]),
        ),
        (
            "Le port de chaque mois de 2024",
            "SELECT sum(port) FROM data WHERE year(jour) = 2024",
            json!([[1, 10], [2, 10]]),
        ),
        (
            "Combien de port à Pau ?",
            "SELECT sum(port) FROM data WHERE ville = 'Pau' GROUP BY jour",
            json!([[21]]),
        ),
        (
            "Combien de clients différents ?",
            "SELECT count(DISTINCT code) FROM data GROUP BY code",
            json!([[4]]),
        ),
        (
            "Combien de commandes ?",
            "SELECT count(rayon) FROM data",
            json!([[4]]),
        ),
        (
            "Quel rayon a le plus baissé entre 2024 et 2025 ?",
            "SELECT rayon, change(sum(montant), year(jour) = 2024, year(jour) = 2025) FROM data GROUP BY rayon, year(jour)",
            json!([["Outils", 375, 5, -370, -98.66666666666667]]),
        ),
    ] {
        app.model.will([says(query), says("Voilà.")]);
        let turn = app.ask(&app.conversation().await, question).await;
        assert_eq!(
            turn["steps"][0]["rows"], rows,
            "{question}\n{}",
            turn["steps"][0]["sql"]
        );
    }
}

#[tokio::test]
async fn no_filter_on_any_table_multiplies_a_sum() {
    const JOINED: &str = "clients JOIN commandes ON code = code_client JOIN lignes ON numero = num_commande \
                          JOIN produits ON id = produit_id";
    let app = shop().await.serve().await;
    for (table, measure) in [
        ("commandes", "port"),
        ("lignes", "montant"),
        ("produits", "stock"),
    ] {
        for filter in [
            "clients.ville = 'Pau'",
            "commandes.port > 5",
            "lignes.montant > 20",
            "produits.rayon = 'Outils'",
        ] {
            let flat = format!("SELECT sum({table}.{measure}) FROM data WHERE {filter}");
            let reference = format!(
                "SELECT sum({measure}) FROM (SELECT DISTINCT {table}.* FROM {JOINED} WHERE {filter})"
            );
            assert_eq!(
                step(&app, &flat).await["rows"],
                step(&app, &reference).await["rows"],
                "{flat}"
            );
        }
    }
}

#[tokio::test]
async fn two_measures_that_a_join_would_multiply_are_refused() {
    let app = shop().await.serve().await;
    for query in [
        "SELECT sum(lignes.montant), sum(commandes.port) FROM data",
        "SELECT sum(port + montant) FROM data",
    ] {
        app.model.will([says(query), says(query)]);

        let turn = app
            .ask(&app.conversation().await, "Montant et port ?")
            .await;

        assert_eq!(
            (&turn["status"], &turn["steps"]),
            (&json!("step_limit"), &json!([]))
        );
        assert_contains(
            app.model.last_request().last_message(),
            "count rows of commandes several times",
        );
    }
}

#[tokio::test]
async fn a_table_that_is_referred_to_twice_has_a_name_for_each_role() {
    let setup = Setup::new()
        .await
        .with_file("d/gares.csv", "code,ville\nPAU,Pau\nAGN,Agen\nMTZ,Metz\n")
        .with_file(
            "d/trajets.csv",
            "depart,arrivee,prix\nPAU,AGN,10\nAGN,PAU,20\nPAU,MTZ,90\nPAU,AGN,11\n",
        )
        .with("CAUSETTE_DATA", "d")
        .with("CAUSETTE_TOOL_CALLS", "text");
    let query =
        "SELECT sum(trajets.prix) FROM data WHERE depart.ville = 'Pau' AND arrivee.ville = 'Agen'";
    assert_eq!(
        step(&setup.serve().await, query).await["rows"],
        json!([[21]])
    );
}

#[tokio::test]
async fn a_thing_that_is_referred_to_by_its_name_is_shown_by_that_name() {
    let setup = Setup::new()
        .await
        .with_file("d/clients.csv", "client,region\nDurand,Nord\nMorel,Sud\n")
        .with_file(
            "d/ventes.csv",
            "client,montant\nDurand,10\nMorel,20\nDurand,30\n",
        )
        .with("CAUSETTE_DATA", "d")
        .with("CAUSETTE_TOOL_CALLS", "text");
    let query = "SELECT sum(montant) FROM data";
    setup.model.will([says(query), says("Voilà.")]);
    let app = setup.serve().await;

    let question = "Le montant pour chaque client ?";
    let turn = app.ask(&app.conversation().await, question).await;

    assert_eq!(
        turn["steps"][0]["rows"],
        json!([["Durand", 40], ["Morel", 20]])
    );
}

#[tokio::test]
async fn a_failed_query_of_its_own_tells_the_model_where_the_column_is() {
    let setup = shop().await;
    let query = "SELECT ville FROM lignes JOIN produits ON id = produit_id";
    setup.model.will([says(query), says("Je ne sais pas.")]);

    setup.ask("Quelles villes ?").await;

    assert_contains(
        setup.model.last_request().last_message(),
        "ville is in clients, which joins ON commandes.code_client = clients.code.",
    );
}

#[tokio::test]
async fn a_period_is_that_of_the_sales_unless_it_is_said_of_the_customers() {
    let clients =
        "code,nom,date_creation\nC1,Durand,2023-05-01\nC2,Morel,2025-01-01\nC3,Petit,2024-02-02\n";
    let app = shop()
        .await
        .with_file("shop/clients.csv", clients)
        .serve()
        .await;
    let query = "SELECT sum(montant) FROM data WHERE year(date_creation) = 2024";
    for (question, total) in [
        ("Le montant de 2024", 375),
        ("Le montant des clients arrivés en 2024", 45),
        ("Le montant, pour une création en 2024", 45),
    ] {
        app.model.will([says(query), says("Voilà.")]);
        let turn = app.ask(&app.conversation().await, question).await;
        assert_eq!(turn["steps"][0]["rows"], json!([[total]]), "{question}");
    }
}

async fn building_sites() -> App {
    let sites = "code,nom,ville,date_debut\nK1,Villa Atlas,Lille,2023-11-01\nK2,Pont Vega,Rennes,2024-02-01\n\
                 K3,Tour Orion,Lille,2025-06-01\n";
    let workers = "matricule,nom,ville\nM1,Durand,Rennes\nM2,Morel,Lille\nM3,Petit,Lille\n";
    let hours = "jour,code_chantier,matricule,heures\n2023-12-04,K1,M1,1\n2024-01-08,K1,M2,2\n\
                 2024-03-04,K2,M1,4\n2025-01-06,K2,M2,8\n";
    Setup::new()
        .await
        .with_file("d/chantiers.csv", sites)
        .with_file("d/ouvriers.csv", workers)
        .with_file("d/pointages.csv", hours)
        .with("CAUSETTE_DATA", "d")
        .with("CAUSETTE_TOOL_CALLS", "text")
        .serve()
        .await
}

#[tokio::test]
async fn a_period_is_that_of_the_hours_unless_it_is_said_of_their_site() {
    let app = building_sites().await;
    let query = "SELECT sum(heures) FROM data WHERE year(date_debut) = 2024";
    for (question, total) in [
        ("Les heures de 2024", 6),
        ("Les heures des chantiers ouverts en 2024", 12),
        ("Les heures, pour un début en 2024", 12),
    ] {
        app.model.will([says(query), says("Voilà.")]);
        let turn = app.ask(&app.conversation().await, question).await;
        assert_eq!(turn["steps"][0]["rows"], json!([[total]]), "{question}");
    }
}

#[tokio::test]
async fn the_word_after_the_name_of_a_table_is_said_of_that_table() {
    let app = building_sites().await;
    for (question, hints) in [
        ("Les heures du chantier vega", "chantiers.nom = 'Pont Vega'"),
        (
            "Les heures des ouvriers rennais sur les chantiers lillois",
            "ouvriers.ville = 'Rennes'; chantiers.ville = 'Lille'",
        ),
        (
            "Qui dépasse 50 € de pointages, en heures ?",
            "Hints: heures",
        ),
    ] {
        app.model.will([says("Hum.")]);
        app.ask(&app.conversation().await, question).await;
        let request = app.model.last_request();
        assert!(
            request.last_message().ends_with(hints),
            "{}",
            request.last_message()
        );
    }
}

#[tokio::test]
async fn in_a_single_table_a_product_is_ranked_by_its_total_and_a_sale_by_itself() {
    let app = Setup::new()
        .await
        .with_file("ventes.csv", "article,montant\nScie,30\nLime,25\nLime,20\n")
        .with("CAUSETTE_DATA", "ventes.csv")
        .with("CAUSETTE_TOOL_CALLS", "text")
        .serve()
        .await;
    let query = "SELECT article, montant FROM data ORDER BY montant DESC LIMIT 1";
    for (question, rows) in [
        (
            "L'article qui a la meilleure recette",
            json!([["Lime", 45]]),
        ),
        ("La vente qui a la meilleure recette", json!([["Scie", 30]])),
    ] {
        app.model.will([says(query), says("Voilà.")]);
        let turn = app.ask(&app.conversation().await, question).await;
        assert_eq!(turn["steps"][0]["rows"], rows, "{question}");
    }
}

#[tokio::test]
async fn the_sales_of_a_product_are_its_lines_and_not_the_invoices_that_have_one() {
    let lines = "num_facture,article,quantite,prix\n1,Scie,2,30\n1,Lime,1,5\n2,Lime,4,5\n";
    let app = Setup::new()
        .await
        .with_file("d/factures.csv", "numero,total\n1,65\n2,20\n3,0\n")
        .with_file("d/lignes.csv", lines)
        .with("CAUSETTE_DATA", "d")
        .with("CAUSETTE_TOOL_CALLS", "text")
        .serve()
        .await;
    let filtered = "SELECT sum(total) FROM data WHERE article = 'Lime'";
    for (question, query, rows) in [
        ("La recette de la Lime", filtered, json!([[25]])),
        (
            "Le total des factures avec une Lime",
            filtered,
            json!([[85]]),
        ),
        (
            "La part de la Scie",
            "SELECT percent(sum(total), article = 'Scie') FROM data",
            json!([[100.0 * 60.0 / 85.0]]),
        ),
        (
            "La recette par article",
            "SELECT article, sum(total) FROM data GROUP BY article",
            json!([["Scie", 60], ["Lime", 25]]),
        ),
    ] {
        app.model.will([says(query), says("Voilà.")]);
        let turn = app.ask(&app.conversation().await, question).await;
        assert_eq!(turn["steps"][0]["rows"], rows, "{question}");
    }
}

#[tokio::test]
async fn among_many_titles_a_near_word_is_a_value_only_where_a_name_would_stand() {
    let mut books = "titre,pages\nConserves,80\n".to_owned();
    for number in 0..300 {
        books += &format!("Tome {number},50\n");
    }
    let app = Setup::new()
        .await
        .with_file("livres.csv", &books)
        .with("CAUSETTE_DATA", "livres.csv")
        .with("CAUSETTE_TOOL_CALLS", "text")
        .serve()
        .await;
    for (question, is_value) in [
        ("Les pages de conservas", true),
        ("Les pages que tu conservas", false),
        ("Combien de conservas ont des pages ?", false),
    ] {
        app.model.will([says("Hum.")]);
        app.ask(&app.conversation().await, question).await;
        let request = app.model.last_request();
        let has_condition = request.last_message().contains("titre = ");
        assert_eq!(has_condition, is_value, "{question}");
    }
}

#[tokio::test]
async fn a_follow_up_that_asks_when_a_record_was_gets_its_row() {
    let app = shop().await.serve().await;
    let conversation = app.conversation().await;
    app.model.will([
        says("SELECT min(port) FROM data"),
        says("Voilà."),
        says("SELECT jour FROM data"),
        says("Voilà."),
    ]);
    app.ask(&conversation, "Le port minimum ?").await;

    let turn = app.ask(&conversation, "C'était quand ?").await;

    assert_eq!(turn["steps"][0]["rows"], json!([["2025-03-09", 1]]));
}

#[tokio::test]
async fn a_follow_up_swaps_a_breakdown_and_a_question_with_its_own_owners_is_none() {
    let app = shop().await.serve().await;
    let conversation = app.conversation().await;
    for (question, restated) in [
        ("Le montant par rayon à Pau", None),
        (
            "Plutôt par nom de client",
            Some("Le montant par nom de client à Pau"),
        ),
        (
            "Même chose pour la ville de Metz",
            Some("Le montant par nom de client à Metz"),
        ),
        ("Quels clients ont doublé leur port cette semaine ?", None),
    ] {
        app.model
            .will([says("SELECT sum(port) FROM data"), says("Voilà.")]);
        let turn = app.ask(&conversation, question).await;
        assert_eq!(turn["restated"], json!(restated), "{question}");
        app.model.forget();
    }
}

#[tokio::test]
async fn a_common_word_names_no_value_and_the_start_of_an_entry_does() {
    let mut sales =
        "article,mode,ville,quantite\nCafé vert 100 g,Chèque,Vienne,1\nMiel de thym,Carte,Pau,2\nThé noir,Carte,Pau,1\n"
            .to_owned();
    for number in 0..60 {
        sales += &format!("Lot {number},Carte,Pau,1\n");
    }
    let setup = Setup::new()
        .await
        .with_file("ventes.csv", &sales)
        .with("CAUSETTE_DATA", "ventes.csv");
    let app = setup.with("CAUSETTE_TOOL_CALLS", "text").serve().await;
    for (question, hints) in [
        ("La quantité de chaque article", "quantite"),
        ("La quantité qui vient de Pau", "quantite; ville = 'Pau'"),
        ("La quantité de thé", "quantite; article = 'Thé noir'"),
        ("La quantité de miel", "quantite; article = 'Miel de thym'"),
        (
            "Combien d'unités de café vert ?",
            "sum(quantite); article = 'Café vert 100 g'",
        ),
    ] {
        app.model.will([says("Hum.")]);
        app.ask(&app.conversation().await, question).await;
        let request = app.model.last_request();
        assert_eq!(
            request.last_message().split("Hints: ").last(),
            Some(hints),
            "{question}"
        );
    }
}
