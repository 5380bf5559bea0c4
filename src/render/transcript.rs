//! A conversation as a Markdown file. Whatever opens it must fetch nothing, so links and markup are escaped.

use super::Translator;
use crate::domain::text::{clip, escaped_for_markdown, one_line};
use crate::domain::{Basis, Conversation, Notes, Step, Turn};

const SHOWN_ROWS: usize = 50;
const MAX_CELL_BYTES: usize = 200;

pub fn markdown(
    conversation: &Conversation,
    turns: &[Turn],
    notes: &Notes,
    t: Translator,
) -> String {
    let mut blocks = vec![format!("# {}", text(&conversation.title))];
    for turn in turns {
        blocks.push(format!("## {}", text(&turn.question)));
        // The answer keeps its emphasis and its lists. A bracket that is escaped already stays so.
        blocks.push(
            t.marked_answer(&turn.answer)
                .replace("\\[", "[")
                .replace("\\<", "<")
                .replace('[', "&#91;")
                .replace('<', "&lt;"),
        );
        blocks.extend(t.problem(turn));
        blocks.extend(
            (turn.answer.basis == Basis::NotFromData).then(|| t.get("basis-not_from_data")),
        );
        blocks.extend(
            turn.steps
                .iter()
                .filter(|step| step.has_result())
                .flat_map(|step| proof(step, t)),
        );
    }
    blocks.extend(notes.credit.as_ref().map(|credit| text(credit.text(t.0))));
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

fn proof(step: &Step, t: Translator) -> [String; 4] {
    let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let columns = &step.table.columns;
    let mut lines = vec![
        line(
            (0..columns.len())
                .map(|index| text(&t.title(step, index)))
                .collect(),
        ),
        line(
            columns
                .iter()
                .map(|column| if column.is_numeric() { "--:" } else { "---" }.into())
                .collect(),
        ),
    ];
    lines.extend(step.table.rows.iter().take(SHOWN_ROWS).map(|row| {
        line(
            row.iter()
                .zip(columns)
                .map(|(value, column)| text(&clip(&t.cell(value, column), MAX_CELL_BYTES)))
                .collect(),
        )
    }));
    [
        if step.nothing_matched {
            t.get("no-rows")
        } else {
            lines.join("\n")
        },
        text(
            &[t.cuts(step, SHOWN_ROWS, MAX_CELL_BYTES), t.scope(step)]
                .concat()
                .join(" "),
        ),
        fenced("sql", &step.sql),
        step.code
            .as_ref()
            .map(|code| fenced("python", code))
            .unwrap_or_default(),
    ]
}

fn fenced(language: &str, code: &str) -> String {
    let longest_run = code
        .split(|letter| letter != '`')
        .map(str::len)
        .max()
        .unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}{language}\n{code}\n{fence}")
}

fn text(plain: &str) -> String {
    escaped_for_markdown(&one_line(plain))
}
