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
        if name != "causette.sqlite" {
            assert_contains(&docs, &name);
        }
    }
}
