//! Uploads of several files, and their replacement by next month's.

use std::fs;

use reqwest::Method;
use reqwest::multipart::Form;
use serde_json::json;

use crate::support::*;
use crate::uploads::{files, send, upload, value};

fn workbook(name: &str) -> Form {
    files(&[(
        name,
        fs::read(fixture(&format!("misread/replace/{name}"))).unwrap(),
    )])
}

async fn first_file(app: &App, id: &str) -> String {
    let dataset = app.get(&format!("/datasets/{id}")).await;
    dataset["files"][0]["id"].as_str().unwrap().into()
}

#[tokio::test]
async fn a_sheet_is_matched_by_its_name_and_else_by_its_columns() {
    let app = App::start().await;
    for (old, new, table) in [
        ("s_janvier.xlsx", "s_fevrier_synthese.xlsx", "Ventes"),
        ("m_janvier.xlsx", "m_fevrier.xlsx", "Janvier"),
    ] {
        let (id, _) = upload(&app, workbook(old)).await;
        let path = format!("/datasets/{id}/files/{}", first_file(&app, &id).await);
        let (status, dataset) = send(&app, Method::PUT, &path, workbook(new)).await;
        assert_eq!(status, 200, "{dataset}");
        let total = value(&app, &id, &format!("SELECT sum(montant) FROM {table}")).await;
        assert_eq!(total, 4690.0, "{dataset}");
    }
}

#[tokio::test]
async fn a_sheet_that_is_matched_by_its_columns_keeps_its_outline() {
    let outlined = |sheet_name: &str| {
        let mut workbook = rust_xlsxwriter::Workbook::new();
        let sheet = workbook.add_worksheet().set_name(sheet_name).unwrap();
        let labels = ["Poste", "Nord", "A", "B", "Sud", "C", "D"];
        sheet.write_column(0, 0, labels).unwrap();
        sheet.write(0, 1, "CA").unwrap();
        sheet.write_column(1, 1, [30, 10, 20, 20, 10, 10]).unwrap();
        sheet.group_rows(2, 3).unwrap().group_rows(5, 6).unwrap();
        files(&[("ventes.xlsx", workbook.save_to_buffer().unwrap())])
    };
    let app = App::start().await;
    let (id, _) = upload(&app, outlined("Janvier")).await;
    let total = "SELECT sum(CA)::INT FROM Janvier";
    assert_eq!(value(&app, &id, total).await, 50);

    let path = format!("/datasets/{id}/files/{}", first_file(&app, &id).await);
    let (status, dataset) = send(&app, Method::PUT, &path, outlined("Février")).await;
    assert_eq!(status, 200, "{dataset}");
    assert_eq!(value(&app, &id, total).await, 50, "{dataset}");
}

#[tokio::test]
async fn bad_keys_and_spellings_are_reported_and_the_notes_merge_the_spellings() {
    let app = App::start().await;
    let clients: String = (1..=12)
        .chain([2])
        .map(|number| format!("C{number},PME\n"))
        .collect();
    let form = files(&[
        (
            "ventes 01.csv",
            "code_client,zone,ca\nC1,Île-de-France,1\nC2,Île-de-France,2\n".to_owned(),
        ),
        (
            "ventes 02.csv",
            "code_client,zone,ca\nC3,ILE DE FRANCE,4\nC99,Nord,8\n".to_owned(),
        ),
        ("clients.csv", format!("code,segment\n{clients}")),
    ]);
    let (id, conversation) = upload(&app, form).await;
    let warnings = app.get(&format!("/datasets/{id}")).await["warnings"].to_string();
    for warning in [
        r#"C2\" is listed more than once"#,
        r#"C99\" has no match"#,
        "several spellings",
    ] {
        assert_contains(&warnings, warning);
    }
    app.model.will([says("Bonjour.")]);
    app.ask(&conversation, "Bonjour").await;
    assert_contains(
        app.model.last_request().system(),
        "ventes.code_client = clients.code",
    );

    let total = "SELECT sum(ca) FROM ventes WHERE zone = 'Île-de-France'";
    assert_eq!(value(&app, &id, total).await, 3);
    let notes = json!({"tables": {"ventes": {"columns": {"zone": {"merge_spellings": true}}}}});
    app.api(
        Method::PATCH,
        &format!("/datasets/{id}"),
        json!({"notes": notes}),
    )
    .await;
    assert_eq!(value(&app, &id, total).await, 7);
}
