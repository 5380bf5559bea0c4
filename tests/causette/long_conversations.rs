//! What a conversation costs to open depends on what is shown of it, and its exports have all of it.

use serde_json::json;

use crate::support::*;

/// Returns the conversation's address.
async fn converse(app: &App, browser: &reqwest::Client, queries: &[String]) -> String {
    app.model.will([says("Bonjour.")]);
    let address = app.ask_as(browser, "Bonjour").await;
    for (number, query) in queries.iter().enumerate() {
        let title = format!("Requête {number}.");
        let request = browser
            .post(format!("{address}/query"))
            .form(&[("sql", query), ("title", &title)]);
        request.send().await.unwrap().error_for_status().unwrap();
        eventually("the turn ends", async || {
            (!App::page_as(browser, &address)
                .await
                .contains("data-stream"))
            .then_some(())
        })
        .await;
    }
    address
}

/// The number of turns on each page, from the latest back, by following the links.
async fn page_sizes(app: &App, browser: &reqwest::Client, address: &str) -> Vec<usize> {
    let earlier_link = regex::Regex::new(r"/c/\w+\?until=\w+").unwrap();
    let mut sizes = Vec::new();
    let mut next = Some(address.to_owned());
    while let Some(address) = next {
        let html = App::page_as(browser, &address).await;
        assert_eq!(
            html.contains("Revenir aux dernières questions"),
            !sizes.is_empty()
        );
        sizes.push(html.matches("<article").count());
        next = earlier_link
            .find(&html)
            .map(|link| format!("{}{}", app.url, link.as_str()));
    }
    sizes
}

#[tokio::test]
async fn a_page_holds_ten_turns_and_links_lead_to_all_the_others() {
    let (app, browser) = (App::start().await, App::browser());
    let queries: Vec<_> = (0..22).map(|number| format!("SELECT {number}")).collect();
    let address = converse(&app, &browser, &queries).await;

    assert_eq!(page_sizes(&app, &browser, &address).await, [10, 10, 3]);
    let transcript = App::page_as(&browser, &format!("{address}/export")).await;
    assert_eq!(transcript.matches("```sql").count(), 22);
}

#[tokio::test]
async fn a_page_holds_fewer_turns_when_their_tables_are_large() {
    let (app, browser) = (App::start().await, App::browser());
    let query =
        |kilobytes| format!("SELECT range AS n, repeat('x', {kilobytes}) AS t FROM range(1000)");
    let address = converse(&app, &browser, &[3000, 800, 800, 800].map(query)).await;

    assert_eq!(page_sizes(&app, &browser, &address).await, [2, 1, 1, 1]);
    assert_eq!(
        App::page_as(&browser, &address)
            .await
            .matches(r#"data-row="11""#)
            .count(),
        2
    );
}

#[tokio::test]
async fn the_api_still_gives_every_row_of_every_turn() {
    let app = App::start().await;
    let conversation = app.conversation().await;
    assert_eq!(app.get(&conversation).await["turns"], json!([]));
    let mut turns = Vec::new();
    for _ in 0..12 {
        let queries = ["FROM meteo LIMIT 300", "SELECT 1"];
        turns.push(
            app.replay_in(&conversation, "Tout ]}", &queries, "Voilà.")
                .await,
        );
    }

    let read = app.get(&conversation).await;

    assert!(read["turns"] == json!(turns));
    assert_eq!(read["title"], "Tout ]}");
}
