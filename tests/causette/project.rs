//! The docs stay true.

use std::path::{Path, PathBuf};

use regex::Regex;

use crate::support::*;

fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    let paths = entries.map(|entry| folder.join(entry.unwrap().file_name()));
    paths
        .flat_map(|path| {
            if path.extension().is_none() {
                files(&path)
            } else {
                vec![path]
            }
        })
        .collect()
}

pub struct RustFile {
    /// From the project's root.
    pub path: PathBuf,
    /// Without its unit tests.
    pub code: String,
}

/// The files of `src`, except those that hold only tests.
pub fn rust_files() -> Vec<RustFile> {
    let mut rust_files = Vec::new();
    for path in files(Path::new("src")) {
        let is_test = path
            .with_extension("")
            .iter()
            .any(|part| part == "tests" || part == "testing");
        if is_test || path.extension().is_none_or(|extension| extension != "rs") {
            continue;
        }
        let text = read(&path);
        let code = text
            .split("#[cfg(test)]\nmod tests {")
            .next()
            .unwrap()
            .to_owned();
        rust_files.push(RustFile { path, code });
    }
    rust_files
}

fn matches(pattern: &str, text: &str) -> Vec<String> {
    let found: Vec<_> = Regex::new(pattern)
        .unwrap()
        .captures_iter(text)
        .map(|found| found[1].to_owned())
        .collect();
    assert!(!found.is_empty(), "{pattern} matches nothing");
    found
}

#[tokio::test]
async fn every_command_and_setting_is_documented() {
    let (help, docs) = (
        Setup::new().await.run(&["--help"]).await.stdout,
        read("docs/settings.md"),
    );
    for flag in matches(r"(?m)^ {6}(--[a-z-]+)(?: <|$)", &help) {
        assert_contains(&docs, &format!("`{flag}"));
        assert_contains(
            &help,
            &format!("CAUSETTE_{}", flag[2..].to_uppercase().replace('-', "_")),
        );
    }
    for command in matches(r"(?m)^  ([a-z][a-z-]+)  ", &help)
        .into_iter()
        .filter(|command| command != "help")
    {
        assert_contains(&docs, &format!("`causette {command}"));
    }
}

#[test]
fn every_span_attribute_of_our_own_is_documented() {
    let source: String = rust_files().iter().map(|file| file.code.as_str()).collect();
    let docs = read("docs/traces.md");
    for name in matches(r#""(causette\.[a-z_.]+)""#, &source) {
        if !["causette.sqlite", "causette.js"].contains(&name.as_str()) {
            assert_contains(&docs, &name);
        }
    }
}

/// The compiler checks the other dependencies: see `unused_crate_dependencies` in `src/lib.rs`.
#[test]
fn every_dependency_of_the_tests_is_used() {
    let mut paths = files(Path::new("src"));
    paths.extend(files(Path::new("tests/causette")));
    let source: String = paths.iter().map(read).collect();
    let manifest: toml::Table = read("Cargo.toml").parse().unwrap();
    for name in manifest["dev-dependencies"].as_table().unwrap().keys() {
        let path = format!("{}::", name.replace('-', "_"));
        assert!(source.contains(&path), "nothing uses {name}");
    }
}

#[test]
fn every_module_is_in_the_architecture() {
    let docs = read("docs/architecture.md");
    for module in matches(r"(?m)^mod (\w+);", &read("src/lib.rs")) {
        if module != "testing" {
            assert_contains(&docs, &format!("| `{module}` |"));
        }
    }
}

#[test]
fn every_link_between_pages_leads_somewhere() {
    let mut pages = files(Path::new("docs"));
    pages.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.push("README.md".into());
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]+))?\)").unwrap();
    for page in pages {
        for found in link.captures_iter(&read(&page)) {
            let target = match &found[1] {
                "" => page.clone(),
                relative => page.with_file_name(relative),
            };
            let exists = Path::new(env!("CARGO_MANIFEST_DIR")).join(&target).exists();
            assert!(exists, "{page:?} links to {}", &found[0]);
            if let Some(anchor) = found.get(2) {
                let has_anchor = anchors(&read(&target)).contains(&anchor.as_str().to_owned());
                assert!(has_anchor, "{page:?} links to {}", &found[0]);
            }
        }
    }
}

/// The anchors of a Markdown page's headings, as GitHub writes them.
fn anchors(page: &str) -> Vec<String> {
    let is_dropped = |letter: char| !letter.is_alphanumeric() && !" -_".contains(letter);
    let headings = matches(r"(?m)^#+ (.+)", page);
    headings
        .iter()
        .map(|heading| {
            heading
                .to_lowercase()
                .replace(is_dropped, "")
                .replace(' ', "-")
        })
        .collect()
}

#[test]
fn the_scripts_fetch_the_duckdb_that_the_crate_was_made_for() {
    let fetched = &matches(r"duckdb_version=([0-9.]+)", &read("scripts/lib/duckdb.sh"))[0];
    let parts: Vec<_> = fetched.split('.').collect();
    let encoded = format!("1.{}{:0>2}{:0>2}.", parts[0], parts[1], parts[2]);
    for pinned in matches(r#"(?m)^(?:lib)?duckdb.*"=([0-9.]+)""#, &read("Cargo.toml")) {
        assert!(pinned.starts_with(&encoded), "{pinned} is not {fetched}");
    }
}
