//! A conversation as a Markdown file.
//!
//! Links and markup are escaped, so that the program that opens the file fetches nothing.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use super::Translator;
use super::field::Field;
use crate::domain::text::{clip, escaped_for_markdown, one_line};
use crate::domain::{Basis, Conversation, Notes, Step, Turn};

const SHOWN_ROWS: usize = 50;
const MAX_CELL_BYTES: usize = 200;
const MIN_FENCE_LENGTH: usize = 3;

/// The start of the file. Each turn follows it, and then the ending.
pub fn heading(conversation: &Conversation) -> String {
    format!("# {}\n", escaped(&conversation.title))
}

pub fn turn(turn: &Turn, t: Translator) -> String {
    let blocks = turn_blocks(turn, t)
        .into_iter()
        .filter(|block| !block.is_empty());
    blocks.map(|block| format!("\n{block}\n")).collect()
}

pub fn ending(notes: &Notes, t: Translator) -> String {
    match &notes.credit {
        Some(credit) => format!("\n{}\n", escaped(&t.wording(credit))),
        None => String::new(),
    }
}

fn turn_blocks(turn: &Turn, t: Translator) -> Vec<String> {
    let mut blocks = vec![
        format!("## {}", escaped(&turn.question)),
        with_closed_fence(without_links_or_html(&t.marked_answer(&turn.answer))),
    ];
    blocks.extend(
        t.approval(turn)
            .into_iter()
            .chain(t.whose_rows(turn))
            .map(|line| escaped(&line)),
    );
    for caution in &turn.answer.cautions {
        blocks.push(format!(
            "> **{}** {}",
            t.get("caution"),
            escaped(&t.caution(turn, caution))
        ));
    }
    if let Some(problem) = t.problem(turn) {
        blocks.push(problem);
    }
    if turn.answer.basis == Basis::NotFromData {
        blocks.push(t.get("basis-not_from_data"));
    }
    for step in &turn.steps {
        if step.has_result() {
            blocks.extend(step_blocks(step, t));
        }
    }
    blocks
}

fn step_blocks(step: &Step, t: Translator) -> Vec<String> {
    let result = if step.nothing_matched {
        t.get("no-rows")
    } else {
        table(step, t)
    };
    let mut notices = t.cuts(step, SHOWN_ROWS, MAX_CELL_BYTES);
    notices.extend(t.scope(step));
    notices.extend(t.skipped_checks(step));

    let mut blocks = vec![
        result,
        escaped(&notices.join(" ")),
        code_block("sql", &step.sql),
    ];
    if let Some(code) = &step.code {
        blocks.push(code_block("python", code));
    }
    blocks
}

fn table(step: &Step, t: Translator) -> String {
    let fields = t.fields(step);
    let titles = fields.iter().map(|field| escaped(&field.title()));
    let mut lines = vec![table_line(titles), table_line(fields.iter().map(alignment))];
    for row in step.table.rows.iter().take(SHOWN_ROWS) {
        let cells = row
            .iter()
            .zip(&fields)
            .map(|(value, field)| escaped(&clip(&field.text(value), MAX_CELL_BYTES)));
        lines.push(table_line(cells));
    }
    lines.join("\n")
}

fn table_line(cells: impl Iterator<Item = String>) -> String {
    let cells: Vec<_> = cells.collect();
    format!("| {} |", cells.join(" | "))
}

fn alignment(field: &Field) -> String {
    let rule = if field.is_numeric() { "--:" } else { "---" };
    rule.into()
}

/// The fence is longer than any run of backticks in the code, so the code cannot close it.
fn code_block(language: &str, code: &str) -> String {
    let backtick_runs = code.split(|letter| letter != '`');
    let longest_run = backtick_runs.map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(MIN_FENCE_LENGTH.max(longest_run + 1));
    format!("{fence}{language}\n{code}\n{fence}")
}

/// Keeps emphasis and lists. A bracket that was already escaped is not escaped twice.
fn without_links_or_html(markdown: &str) -> String {
    markdown
        .replace("\\[", "[")
        .replace("\\<", "<")
        .replace('[', "&#91;")
        .replace('<', "&lt;")
}

/// A code block that is left open would be closed by the fence before a query, which would then be read as Markdown.
fn with_closed_fence(markdown: String) -> String {
    let followed = format!("{markdown}\n\nnext");
    let open_block = Parser::new(&followed)
        .into_offset_iter()
        .find(|(event, range)| {
            matches!(
                event,
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_)))
            ) && range.end == followed.len()
        });
    let Some((_, range)) = open_block else {
        return markdown;
    };
    let mut letters = followed[range].trim_start().chars().peekable();
    let mark = letters.peek().copied();
    let fence: String = letters.take_while(|letter| Some(*letter) == mark).collect();
    format!("{markdown}\n{fence}")
}

fn escaped(text: &str) -> String {
    escaped_for_markdown(&one_line(text))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::domain::Privacy;
    use crate::testing::{seeded, step};

    const PARTS: &[&str] = &[
        "```",
        "````",
        "~~~",
        "`",
        "sql",
        "\n",
        "\n\n",
        "\r",
        "- ",
        "> ",
        "  ",
        "    ",
        "a",
        "\\",
        "<pre>",
        "<!--",
        "![a](http://a.example)",
    ];

    proptest! {
        #![proptest_config(seeded(1000))]

        #[test]
        fn whatever_the_answer_the_query_stays_code_and_nothing_is_fetched(
            parts in prop::collection::vec(prop::sample::select(PARTS), 1..10),
        ) {
            let sql = "SELECT '\n\n![a](http://a.example)\n\n<img src=x>'";
            let mut answered = Turn::new("?".into(), Privacy::Results, jiff::Timestamp::UNIX_EPOCH);
            answered.answer.text = parts.concat();
            answered.steps.push(Arc::new(Step { sql: sql.into(), ..step(&["a"], json!([["b"]])) }));

            let markdown = turn(&answered, Translator::default());

            let events: Vec<_> = Parser::new(&markdown).collect();
            prop_assert!(events.contains(&Event::Text(format!("{sql}\n").into())), "{markdown}");
            let fetches = |event: &Event| {
                matches!(event, Event::Start(Tag::Image { .. } | Tag::Link { .. }) | Event::Html(_) | Event::InlineHtml(_))
            };
            prop_assert!(!events.iter().any(fetches), "{markdown}");
        }
    }
}
