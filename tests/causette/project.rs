//! The docs and the layout stay true.

use std::path::{Path, PathBuf};

use regex::Regex;

use crate::support::*;

fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    let paths = entries.map(|entry| folder.join(entry.unwrap().file_name()));
    paths.flat_map(|path| if path.extension().is_none() { files(&path) } else { vec![path] }).collect()
}

fn matches(pattern: &str, text: &str) -> Vec<String> {
    let found: Vec<_> = Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect();
    assert!(!found.is_empty(), "{pattern} matches nothing");
    found
}

#[tokio::test]
async fn every_command_and_setting_is_documented() {
    let (help, docs) = (Setup::new().await.run(&["--help"]).await.stdout, read("docs/settings.md"));
    for flag in matches(r"(?m)^ {6}(--[a-z-]+)(?: <|$)", &help) {
        assert_contains(&docs, &format!("`{flag}"));
        assert_contains(&help, &format!("CAUSETTE_{}", flag[2..].to_uppercase().replace('-', "_")));
    }
    for command in matches(r"(?m)^  ([a-z][a-z-]+)  ", &help).into_iter().filter(|command| command != "help") {
        assert_contains(&docs, &format!("`causette {command}"));
    }
}

#[test]
fn every_span_attribute_of_our_own_is_documented() {
    let (source, docs) = (read("src/agent/spans.rs") + &read("src/telemetry/span.rs"), read("docs/traces.md"));
    matches(r#""(causette\.[a-z_.]+)""#, &source).iter().for_each(|attribute| assert_contains(&docs, attribute));
}

#[test]
fn imports_run_one_way() {
    let allowed = |module: &str| match module {
        "cli" => "web service render model sandbox store",
        "web" => "service ui render store",
        "service" => "agent model sandbox source store",
        "agent" => "model sandbox source",
        "ui" => "render",
        _ => "",
    };
    let import = Regex::new(r"crate::([a-z_]+)").unwrap();
    for path in files(Path::new("src")).iter().filter(|path| path.components().count() > 2) {
        let module = path.iter().nth(1).unwrap().to_str().unwrap();
        let source = read(path);
        for used in import.captures_iter(source.split("#[cfg(test)]\nmod tests {").next().unwrap()) {
            let is_common = [module, "domain", "config", "telemetry", "testing"].contains(&&used[1]);
            assert!(is_common || allowed(module).split(' ').any(|name| name == &used[1]), "{path:?} uses {}", &used[1]);
        }
    }
}
