//! Sharing a data set, a report or a conversation, and taking that back.

use super::*;

const BEST: &str =
    "SELECT client, sum(montant) AS total FROM ventes GROUP BY 1 ORDER BY 2 DESC LIMIT 1";

#[tokio::test]
async fn a_data_set_is_read_edited_and_taken_back() {
    let app = behind_proxy().await.serve().await;
    let [owner, reader, editor] = [("olga", ""), ("Rémi", ""), ("eve", "compta")]
        .map(|(name, groups)| person(&app, name, groups));
    let id = &owner.upload_sales().await;
    let path = &format!("/datasets/{id}");
    assert_eq!(reader.status(Method::GET, path, Value::Null).await, 404);

    owner
        .share(
            "dataset",
            id,
            &[("user:RÉMI", "read"), ("group:compta", "edit")],
        )
        .await;

    assert_eq!(
        reader.get("/sharing").await["shared"],
        json!([{"kind": "dataset", "id": id, "title": owner.get(path).await["name"], "owner": "olga", "right": "read"}])
    );
    let conversation = reader.conversation(Some(id)).await;
    assert_eq!(
        first_cell(
            &reader
                .ask(&conversation, "Le meilleur ?", &[BEST], "Xanthippe.")
                .await
        ),
        "Xanthippe"
    );
    assert_eq!(
        reader
            .status(Method::PATCH, path, json!({"name": "Autre"}))
            .await,
        403
    );
    editor
        .succeed(Method::PATCH, path, json!({"name": "Ventes 2026"}))
        .await;
    assert_eq!(owner.get(path).await["name"], "Ventes 2026");
    assert_eq!(
        editor
            .status(Method::PATCH, path, json!({"privacy": "schema"}))
            .await,
        403
    );
    assert_eq!(editor.status(Method::DELETE, path, Value::Null).await, 403);
    assert_eq!(
        editor
            .status(
                Method::PUT,
                &format!("/sharing/dataset/{id}"),
                json!({"grants": []})
            )
            .await,
        403
    );
    assert_eq!(
        owner
            .status(
                Method::PUT,
                &format!("/sharing/dataset/{id}"),
                json!({"grants": [{"to": "everyone", "right": "own"}]})
            )
            .await,
        400
    );

    for is_deleted in [false, true] {
        match is_deleted {
            false => owner.share("dataset", id, &[]).await,
            true => drop(owner.succeed(Method::DELETE, path, Value::Null).await),
        }
        assert_eq!(
            reader.query(Some(id), TOTAL).await["error"]["code"],
            "no_dataset"
        );
        let turns = reader.turns(&conversation).await;
        assert_eq!(turns[0]["question"], "Le meilleur ?");
        assert_no_canary(turns);
    }
}

async fn a_report_gives_each_reader_their_own_figures(app: &App) {
    let [owner, nora, other] = [("olga", ""), ("nora", "nord"), ("paul", "")]
        .map(|(name, groups)| person(app, name, groups));
    let dataset = &owner.publish_sales().await;
    let conversation = owner.conversation(Some(dataset)).await;
    let turn = owner
        .ask(&conversation, "Le total ?", &[TOTAL], "231048.")
        .await;
    let report = &owner.report_of(Some(dataset), &conversation, &turn).await;
    let runs = &format!("/reports/{report}/runs");
    app.model
        .will([says("Le total est de 231048, grâce à Xanthippe.")]);
    let run = &id_of(&owner.post(runs, json!({})).await);
    owner
        .share("report", report, &[("group:nord", "read")])
        .await;

    let seen = nora.get(&format!("{runs}/{run}")).await;
    assert_eq!(
        (first_cell(&seen["blocks"][0]), &seen["run_again"]),
        (&json!(NORTH_TOTAL), &json!(true))
    );
    assert_no_canary(seen);
    assert_no_canary(nora.get(runs).await);
    for path in [
        format!("/reports/{report}"),
        format!("{runs}/{run}/export?format=html"),
        format!("/c/{run}/export"),
    ] {
        let page = nora.page(&path).await;
        assert_contains(&page, "42");
        assert_no_canary(page);
    }
    assert_contains(
        owner.get(&format!("{runs}/{run}")).await.to_string(),
        "grâce à Xanthippe",
    );
    assert_eq!(
        other
            .status(Method::GET, &format!("/conversations/{run}"), Value::Null)
            .await,
        404
    );

    let own_run = nora.post(runs, json!({"commentary": false})).await;
    assert_eq!(first_cell(&own_run["blocks"][0]), NORTH_TOTAL);
    assert_eq!(owner.get(runs).await["runs"].as_array().unwrap().len(), 1);

    // An editor's run is for everyone, and the owner does not get the North's figures from it.
    owner
        .share("report", report, &[("group:nord", "edit")])
        .await;
    let of_editor = id_of(&nora.post(runs, json!({"commentary": false})).await);
    assert_eq!(
        first_cell(&owner.get(&format!("{runs}/{of_editor}")).await["blocks"][0]),
        WHOLE_TOTAL
    );

    owner.share("dataset", dataset, &[]).await;
    assert_eq!(
        nora.get(&format!("{runs}/{run}")).await["blocks"][0]["error"]["code"],
        "hidden"
    );
    assert_eq!(
        nora.get(&format!("/reports/{report}")).await["blocks"][0]["queries"],
        json!([])
    );
    owner.share("report", report, &[]).await;
    assert_eq!(nora.status(Method::GET, runs, Value::Null).await, 404);
}

async fn a_conversation_is_retold_and_continued_as_a_copy(app: &App) {
    let [owner, nora, peer] = [("olga", ""), ("nora", "nord"), ("paul", "")]
        .map(|(name, groups)| person(app, name, groups));
    let dataset = &owner.publish_sales().await;
    owner
        .share(
            "dataset",
            dataset,
            &[("group:nord", "read"), ("user:paul", "edit")],
        )
        .await;
    let id = &owner.conversation(Some(dataset)).await;
    let first = owner
        .ask(
            id,
            "Le meilleur client ?",
            &[BEST],
            "Xanthippe, avec 77003.",
        )
        .await;
    owner
        .ask(
            id,
            "Et ses achats ?",
            &["SELECT count(*) FROM ventes WHERE client = 'Xanthippe'"],
            "Un seul.",
        )
        .await;
    owner
        .share("conversation", id, &[("everyone", "read")])
        .await;

    assert_eq!(peer.turns(id).await, owner.turns(id).await);
    let turns = nora.turns(id).await;
    assert_eq!(
        [first_cell(&turns[0]), &turns[1]["retelling"]],
        ["Odile", "hidden"]
    );
    assert_no_canary(turns);
    let in_turn = format!("/c/{id}/turns/{}", id_of(&first));
    for path in [
        format!("/c/{id}"),
        format!("{in_turn}/steps/0"),
        format!("{in_turn}/steps/0/export"),
        format!("{in_turn}/stream"),
    ] {
        let page = nora.page(&path).await;
        assert_contains(&page, "Odile");
        assert_no_canary(page);
    }
    assert_eq!(
        person(app, "stranger", "").turns(id).await[0]["retelling"],
        "hidden"
    );
    assert_eq!(
        nora.status(
            Method::POST,
            &format!("/conversations/{id}/turns"),
            json!({"question": "Et moi ?"})
        )
        .await,
        403
    );

    let copy = &id_of(
        &nora
            .post(&format!("/conversations/{id}/copy"), json!({}))
            .await,
    );
    nora.ask(copy, "Et le total ?", &[TOTAL], "42.").await;
    assert_contains(
        app.model.last_request().conversation(),
        "Le meilleur client ?",
    );
    assert_no_canary(app.model.last_request().body);
    owner
        .share("conversation", id, &[("user:nora", "edit")])
        .await;
    assert_eq!(
        peer.status(Method::GET, &format!("/conversations/{id}"), Value::Null)
            .await,
        404
    );
    let copied = nora.turns(copy).await;
    assert_eq!(
        (first_cell(&copied[0]), first_cell(&copied[2])),
        (&json!("Odile"), &json!(NORTH_TOTAL))
    );

    nora.ask(id, "Et le total ?", &[TOTAL], "42.").await;
    assert_no_canary(app.model.last_request().body);
    let added = &owner.turns(id).await[2];
    assert_eq!(
        (first_cell(added), &added["restricted"]),
        (&json!(NORTH_TOTAL), &json!(true))
    );
}

#[tokio::test]
async fn reports_and_conversations_are_shared_on_sqlite() {
    let app = behind_proxy().await.serve().await;
    a_report_gives_each_reader_their_own_figures(&app).await;
    a_conversation_is_retold_and_continued_as_a_copy(&app).await;
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn reports_and_conversations_are_shared_on_redis() {
    let (setup, _redis) = on_redis(behind_proxy().await).await;
    let app = setup.serve().await;
    a_report_gives_each_reader_their_own_figures(&app).await;
    a_conversation_is_retold_and_continued_as_a_copy(&app).await;
}

#[tokio::test]
async fn a_turn_that_is_running_streams_nothing_to_a_narrower_reader() {
    let app = with_access_file().await.serve().await;
    let (admin, nora) = (person(&app, "dir", "finance"), person(&app, "nora", "nord"));
    let id = &admin.conversation(None).await;
    admin
        .share("conversation", id, &[("everyone", "read")])
        .await;
    app.model
        .will([sql(BEST), says("Xanthippe mène ⏸ nettement.")]);
    let turns = format!("/api/v1/conversations/{id}/turns");
    let mut asked = Events::of(
        admin
            .request(Method::POST, &turns)
            .json(&json!({"question": "Le meilleur ?"})),
    )
    .await;
    asked.until("step").await;

    let running = &nora.turns(id).await[0];
    let mut followed =
        Events::of(nora.request(Method::GET, &format!("{turns}/{}", id_of(running)))).await;
    assert_no_canary(running);
    assert_no_canary(nora.page(&format!("/c/{id}")).await);
    asked.until("delta").await;
    app.model.resume();

    assert_eq!(first_cell(&followed.until("done").await), "Odile");
    assert_no_canary(json!(followed.seen));
}

#[tokio::test]
async fn a_conversation_about_a_private_upload_shows_no_row_even_to_an_administrator() {
    let app = with_access_file().await.serve().await;
    let (owner, admin) = (person(&app, "olga", ""), person(&app, "dir", "finance"));
    let dataset = &owner.upload_sales().await;
    let id = &owner.conversation(Some(dataset)).await;
    owner.ask(id, "Le meilleur ?", &[BEST], "Xanthippe.").await;
    owner
        .share("conversation", id, &[("everyone", "edit")])
        .await;

    assert_no_canary(admin.turns(id).await);
    assert_eq!(
        admin.query(Some(dataset), TOTAL).await["error"]["code"],
        "no_dataset"
    );
    assert_eq!(
        admin
            .status(
                Method::POST,
                &format!("/conversations/{id}/queries"),
                json!({"sql": TOTAL})
            )
            .await,
        404
    );
    assert_eq!(
        admin
            .status(
                Method::PUT,
                &format!("/sharing/dataset/{dataset}"),
                json!({"grants": []})
            )
            .await,
        404
    );
}

#[tokio::test]
async fn with_the_shared_password_sharing_is_with_everyone_who_has_it() {
    let app = Setup::new()
        .await
        .with("CAUSETTE_PASSWORD", "sésame")
        .serve()
        .await;
    let [owner, colleague, outsider] = [(); 3].map(|()| App::browser());
    for browser in [&owner, &colleague] {
        browser
            .post(format!("{}/sign-in", app.url))
            .form(&[("password", "sésame")])
            .send()
            .await
            .unwrap();
    }
    app.model.will([says("Enchantée.")]);
    let address = app.ask_as(&owner, "Bonjour").await;
    assert_lacks(App::page_as(&colleague, &address).await, "Enchantée");

    let sharing = address.replace("/c/", "/sharing/conversation/");
    assert_contains(
        App::page_as(&owner, &sharing).await,
        "tous ceux qui ont le mot de passe",
    );
    owner
        .post(sharing)
        .form(&[("kind", "everyone"), ("right", "read")])
        .send()
        .await
        .unwrap();

    assert_contains(App::page_as(&colleague, &address).await, "Enchantée");
    assert_lacks(App::page_as(&outsider, &address).await, "Enchantée");
}

#[tokio::test]
async fn a_turn_is_not_run_again_if_it_failed_or_holds_what_came_from_hidden_rows() {
    let app = with_access_file().await.serve().await;
    let (admin, nora) = (person(&app, "dir", "finance"), person(&app, "nora", "nord"));
    let id = &admin.conversation(None).await;
    let in_conversation = format!("/conversations/{id}/turns");
    admin
        .share("conversation", id, &[("everyone", "read")])
        .await;
    for query in [
        "SELECT region, 100 * sum(montant) / 231048 AS part FROM ventes GROUP BY 1",
        "SELECT count(CASE WHEN client = 'Xanthippe' THEN 1 END) FROM ventes",
        "SELECT count(*) FROM ventes WHERE client = 'Odile' AND jour > (SELECT max(jour) FROM ventes) - INTERVAL '90 days'",
    ] {
        admin.ask(id, "Et ensuite ?", &[query], "Voilà.").await;
    }
    app.model.will([sql(TOTAL), Reply::status(401)]);
    admin
        .post(
            &in_conversation,
            json!({"question": "Le total de février ?"}),
        )
        .await;

    let turns = nora.turns(id).await;
    let retellings: Vec<_> = turns
        .as_array()
        .unwrap()
        .iter()
        .map(|turn| &turn["retelling"])
        .collect();
    assert_eq!(retellings, ["hidden", "hidden", "run_again", "hidden"]);
    assert_eq!(turns[3]["status"], "failed");
    assert_no_canary(turns);
}

#[tokio::test]
async fn a_breakdown_does_not_name_its_row_to_a_narrower_reader() {
    let app = behind_proxy().await.serve().await;
    let (owner, nora) = (person(&app, "olga", ""), person(&app, "nora", "nord"));
    let rows = "jour,region,client,produit,montant\n2026-01-01,Sud,Zorglub,Vis,10\n2026-01-31,Sud,Zorglub,Clou,10\n2026-02-01,Sud,Zorglub,Vis,90\n\
        2026-02-28,Sud,Zorglub,Clou,10\n2026-01-01,Nord,Odile,Vis,1\n2026-02-28,Nord,Odile,Vis,2\n";
    let dataset = id_of(
        &owner
            .send("/datasets", files(&[("ventes.csv", rows)]))
            .await
            .1,
    );
    let id = &owner.conversation(Some(&dataset)).await;
    let by_month = "SELECT date_trunc('month', jour) AS mois, client, sum(montant) AS total FROM ventes GROUP BY 1, 2 ORDER BY 1, 2";
    let turn = owner
        .ask(
            id,
            "Les ventes par mois et par client ?",
            &[by_month],
            "Voilà.",
        )
        .await;
    let why = owner
        .post(
            &format!("/conversations/{id}/turns/{}/changes/0", id_of(&turn)),
            json!({}),
        )
        .await;
    assert_contains(why["question"].to_string(), "Zorglub");

    owner
        .share("conversation", id, &[("everyone", "read")])
        .await;

    assert_no_canary(nora.turns(id).await);
}

#[tokio::test]
async fn wider_rights_keep_old_answers_but_the_model_does_not_take_them_for_the_whole() {
    let app = behind_proxy().await.serve().await;
    let (owner, nora) = (person(&app, "olga", ""), person(&app, "nora", "nord"));
    let dataset = &owner.publish_sales().await;
    let id = &nora.conversation(Some(dataset)).await;
    let turn = nora.ask(id, "Le total ?", &[TOTAL], "Il est de 42.").await;

    let wider = json!({"table": "ventes", "to": "group:nord", "column": "region", "values": ["Nord", "Sud"]});
    owner
        .succeed(
            Method::PUT,
            &format!("/datasets/{dataset}/row-rules"),
            json!({"rules": [wider]}),
        )
        .await;

    assert_eq!(nora.turns(id).await[0], turn);
    nora.ask(id, "Et le total ?", &[TOTAL], "Voilà.").await;
    assert_lacks(app.model.last_request().conversation(), "Il est de");
}
