//! Writing to the terminal. Everything printed is made inert first, and a closed pipe is not an error.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use ::console::style;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use crate::domain::Language;
use crate::render::terminal::inert;

/// A file's content: as it is for a program, and inert for a terminal.
pub fn write_exact(text: &str) -> io::Result<()> {
    if io::stdout().is_terminal() {
        write_raw(&inert(text))
    } else {
        write_raw(text)
    }
}

fn write_raw(text: &str) -> io::Result<()> {
    match io::stdout()
        .write_all(text.as_bytes())
        .and_then(|()| io::stdout().flush())
    {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}

pub fn print(text: impl AsRef<str>) -> io::Result<()> {
    write_raw(&(inert(text.as_ref()) + "\n"))
}

pub fn print_json(value: &impl Serialize) -> io::Result<()> {
    // JSON escapes the first 32 control characters only, and terminals obey some of the others.
    let escaped = |letter: char| {
        if letter.is_control() {
            format!("\\u{:04x}", u32::from(letter))
        } else {
            letter.into()
        }
    };
    write_raw(
        &(serde_json::to_string(value)?
            .chars()
            .map(escaped)
            .collect::<String>()
            + "\n"),
    )
}

pub fn note(text: impl AsRef<str>) {
    let _ = writeln!(io::stderr(), "{}", inert(text.as_ref()));
}

pub fn aside(text: impl AsRef<str>) {
    let _ = writeln!(
        io::stderr(),
        "{}",
        style(inert(text.as_ref())).dim().for_stderr()
    );
}

pub fn warn(text: impl AsRef<str>) {
    note(format!("warning: {}", text.as_ref()));
}

/// Hidden when standard error is not a terminal.
pub fn spinner() -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {wide_msg}")
        .unwrap_or_else(|_| ProgressStyle::default_spinner());
    let spinner = ProgressBar::new_spinner().with_style(style);
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(Duration::from_millis(90));
    }
    spinner
}

/// The language of the shell's locale, if it is one of ours.
pub fn language() -> Option<Language> {
    let set = |name| std::env::var(name).ok().filter(|tag| !tag.is_empty());
    Language::from_tag(
        &["LC_ALL", "LC_MESSAGES", "LANG"]
            .into_iter()
            .find_map(set)?,
    )
}
