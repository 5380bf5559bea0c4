//! Writes to the terminal. Control characters are made harmless first, and a closed pipe is not an error.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use ::console::style;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use crate::domain::Language;
use crate::render::Translator;
use crate::render::terminal::inert;

const SPINNER_TICK: Duration = Duration::from_millis(90);
/// The first of these that is set decides the language.
const LOCALE_VARIABLES: [&str; 3] = ["LC_ALL", "LC_MESSAGES", "LANG"];

/// Writes a line to standard output.
pub fn print(text: impl AsRef<str>) -> io::Result<()> {
    let mut line = inert(text.as_ref());
    line.push('\n');
    write_stdout(&line)
}

/// Writes the content of a file to standard output. A program or a file receives it unchanged.
pub fn print_file_content(text: &str) -> io::Result<()> {
    if io::stdout().is_terminal() {
        write_stdout(&inert(text))
    } else {
        write_stdout(text)
    }
}

pub fn print_json(value: &impl Serialize) -> io::Result<()> {
    let mut line = String::new();
    for letter in serde_json::to_string(value)?.chars() {
        // JSON escapes only the first 32 control characters, and terminals obey some of the others.
        if letter.is_control() {
            line.push_str(&format!("\\u{:04x}", u32::from(letter)));
        } else {
            line.push(letter);
        }
    }
    line.push('\n');
    write_stdout(&line)
}

fn write_stdout(text: &str) -> io::Result<()> {
    let mut stdout = io::stdout();
    let outcome = stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush());
    match outcome {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

/// Writes a line to standard error.
pub fn note(text: impl AsRef<str>) {
    let _ = writeln!(io::stderr(), "{}", inert(text.as_ref()));
}

/// Writes a dimmed line to standard error.
pub fn aside(text: impl AsRef<str>) {
    let dimmed = style(inert(text.as_ref())).dim().for_stderr();
    let _ = writeln!(io::stderr(), "{dimmed}");
}

pub fn warn(text: impl AsRef<str>) {
    note(format!("warning: {}", text.as_ref()));
}

/// It is hidden when standard error is not a terminal.
pub fn spinner() -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {wide_msg}")
        .unwrap_or_else(|_| ProgressStyle::default_spinner());
    let spinner = ProgressBar::new_spinner().with_style(style);
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(SPINNER_TICK);
    }
    spinner
}

/// Translates into the language of the shell's locale if it is one of ours, and otherwise into the default language.
pub fn translator() -> Translator {
    let locale = LOCALE_VARIABLES
        .into_iter()
        .filter_map(|name| std::env::var(name).ok())
        .find(|tag| !tag.is_empty());
    let language = locale.and_then(|tag| Language::from_tag(&tag));
    Translator(language.unwrap_or_default())
}
