//! Everything that a release offered is still there.
//!
//! Each folder of `tests/fixtures/releases` records one release, and is never edited.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use regex::Regex;
use reqwest::Method;
use serde_json::{Value, json};

use crate::project::rust_files;
use crate::support::*;

/// One line for each flag, route, field and allowed value.
type Interface = BTreeSet<String>;

/// The lines of the file of that name, in every release.
fn released(file_name: &str) -> BTreeSet<String> {
    let releases = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/releases");
    let mut lines = BTreeSet::new();
    for release in std::fs::read_dir(releases).unwrap() {
        let text = std::fs::read_to_string(release.unwrap().path().join(file_name)).unwrap();
        lines.extend(text.lines().map(String::from));
    }
    assert!(
        !lines.is_empty(),
        "no release lists anything in {file_name}"
    );
    lines
}

/// With `CAUSETTE_WRITE_FIXTURES` set to a folder, this also records the interface there for a new release.
#[track_caller]
fn assert_keeps_releases(file_name: &str, current: &Interface) {
    if let Some(folder) = std::env::var_os("CAUSETTE_WRITE_FIXTURES") {
        let text: String = current.iter().map(|line| format!("{line}\n")).collect();
        std::fs::write(PathBuf::from(folder).join(file_name), text).unwrap();
    }
    let released = released(file_name);
    let missing: Vec<_> = released.difference(current).collect();
    assert!(
        missing.is_empty(),
        "these were released, and are gone: {missing:#?}"
    );
}

/// The flags in a command's help, each with its variable and its allowed values.
fn flags_in(help: &str) -> Interface {
    let flag = Regex::new(r"(?m)^ {2,6}(?:-\w, )?(--[a-z-]+)").unwrap();
    let variable = Regex::new(r"\[env: (\w+)").unwrap();
    let values = Regex::new(r"\[possible values: ([^\]]+)\]").unwrap();

    let mut lines = Interface::new();
    // The text that follows each flag, up to the next one.
    let descriptions = flag.split(help).skip(1);
    for (found, description) in flag.captures_iter(help).zip(descriptions) {
        let name = &found[1];
        let description = description.split_whitespace().collect::<Vec<_>>().join(" ");
        lines.insert(name.to_owned());
        if let Some(found) = variable.captures(&description) {
            lines.insert(format!("{name} from {}", &found[1]));
        }
        if let Some(found) = values.captures(&description) {
            lines.extend(found[1].split(", ").map(|value| format!("{name} {value}")));
        }
    }
    lines
}

#[tokio::test]
async fn commands_flags_and_their_variables() {
    let setup = Setup::new().await;
    let help = setup.run(&["-h"]).await.stdout;
    let global_flags = flags_in(&help);
    let mut current = global_flags.clone();

    for found in Regex::new(r"(?m)^  ([a-z][a-z-]+)  ")
        .unwrap()
        .captures_iter(&help)
    {
        let command = &found[1];
        if command == "help" {
            continue;
        }
        let flags = flags_in(&setup.run(&[command, "-h"]).await.stdout);
        current.insert(command.to_owned());
        current.extend(
            flags
                .difference(&global_flags)
                .map(|flag| format!("{command} {flag}")),
        );
        for flag in global_flags.iter().filter(|flag| *flag != "--version") {
            assert!(flags.contains(flag), "{command} no longer takes {flag}");
        }
    }
    assert_keeps_releases("command-line.txt", &current);
}

/// Adds the path and value of each leaf of an OpenAPI description, leaving out its prose.
fn add_api_facts(path: &str, value: &Value, facts: &mut Interface) {
    match value {
        Value::Object(fields) => {
            for (key, field) in fields {
                let is_prose =
                    field.is_string() && ["description", "summary"].contains(&key.as_str());
                // An optional field may become a required one in a reply, and the reverse in a request.
                if !is_prose && key != "required" {
                    add_api_facts(&format!("{path} {key}"), field, facts);
                }
            }
        }
        Value::Array(items) => items
            .iter()
            .for_each(|item| add_api_facts(path, item, facts)),
        leaf => {
            facts.insert(format!("{} {leaf}", path.trim_start()));
        }
    }
}

#[tokio::test]
async fn api_routes_and_fields() {
    let description = App::start().await.get("/openapi.json").await;
    let mut current = Interface::new();
    add_api_facts("", &description["paths"], &mut current);
    add_api_facts("", &description["components"]["schemas"], &mut current);
    assert_keeps_releases("api.txt", &current);
}

/// Adds the path of each field of a JSON value.
fn add_field_paths(path: &str, value: &Value, paths: &mut Interface) {
    match value {
        Value::Object(fields) => {
            for (key, field) in fields {
                let path = format!("{path} {key}");
                add_field_paths(&path, field, paths);
                paths.insert(path);
            }
        }
        Value::Array(items) => items
            .iter()
            .for_each(|item| add_field_paths(path, item, paths)),
        _ => {}
    }
}

#[tokio::test]
async fn fields_of_the_commands_json() {
    let query = "SELECT sum(montant) AS total FROM ventes WHERE client = 'Inès'";
    let question =
        json!({"id": "total-1", "turns": [{"question": "Le total d'Inès ?", "sql": query}]});
    let setup = Setup::new()
        .await
        .with_file(
            "ventes.csv",
            "Ventes de mars\n\nclient;jour;montant\nInès;13/03/2024;12,5\nOmar;14/03/2024;30\n",
        )
        .with_file("questions.jsonl", question.to_string())
        .with("CAUSETTE_DATA", "ventes.csv");
    setup
        .model
        .will([sql(query), says("12,5 €."), sql(query), says("12,5 €.")]);

    let mut current = Interface::new();
    for arguments in [
        &["ask", "Le total d'Inès ?", "--json"][..],
        &["eval", "questions.jsonl", "--json"],
        &["schema", "--json"],
        &["sql", query, "--format", "json"],
    ] {
        add_field_paths(
            arguments[0],
            &setup.run(arguments).await.json(),
            &mut current,
        );
    }
    assert_keeps_releases("command-output.txt", &current);
}

#[tokio::test]
async fn page_routes() {
    let app = App::start().await;
    let parameter = Regex::new(r"\{\w+\}").unwrap();
    for route in released("page-routes.txt") {
        let (method, path) = route.split_once(' ').unwrap();
        // No route takes this method, so the router answers with the methods that the path does take.
        let response = app
            .request(Method::TRACE, &parameter.replace_all(path, "0"))
            .send()
            .await
            .unwrap();
        let allowed = response
            .headers()
            .get("allow")
            .unwrap_or_else(|| panic!("{route} is gone"));
        assert!(
            allowed.to_str().unwrap().contains(method),
            "{route} is gone: the path takes {allowed:?}"
        );
    }
}

/// What these do is tested with the feature that each belongs to.
#[test]
fn variables_with_no_flag_and_span_attributes() {
    let source: String = rust_files().iter().map(|file| file.code.as_str()).collect();
    for name in released("names.txt") {
        assert!(
            source.contains(&format!("\"{name}\"")),
            "{name} was released, and the code no longer names it"
        );
    }
}
