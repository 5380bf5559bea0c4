//! Why a run gave no table. Each fault has a full message, and a redacted one with no text that the code chose.

use std::fmt::Display;

use super::limits::{Limits, MEBIBYTE};
use crate::domain::text::clip;

const MAX_MESSAGE_BYTES: usize = 4000;

/// The code could name an exception class after a value of the data, so a redacted message uses only these names.
const KNOWN_EXCEPTIONS: &[&str] = &[
    "ArithmeticError",
    "AssertionError",
    "AttributeError",
    "ImportError",
    "IndentationError",
    "IndexError",
    "KeyError",
    "LookupError",
    "ModuleNotFoundError",
    "NameError",
    "NotImplementedError",
    "OSError",
    "FileNotFoundError",
    "PermissionError",
    "OverflowError",
    "RecursionError",
    "RuntimeError",
    "StopIteration",
    "SyntaxError",
    "SystemExit",
    "TypeError",
    "UnboundLocalError",
    "UnicodeError",
    "ValueError",
    "ZeroDivisionError",
    "FloatingPointError",
    "AxisError",
    "LinAlgError",
    "UFuncTypeError",
    "DataError",
    "DateParseError",
    "IndexingError",
    "IntCastingNaNError",
    "InvalidIndexError",
    "MergeError",
    "OutOfBoundsDatetime",
    "ParserError",
    "SpecificationError",
    "UndefinedVariableError",
    "MissingDataError",
    "PatsyError",
];

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum FaultKind {
    Exception,
    Timeout,
    Memory,
    /// Too much was printed or returned, or too many files were made.
    Flood,
    NoResult,
    /// Python died, or its reply made no sense.
    Crashed,
    /// The jail did not start, and the code never ran.
    Unavailable,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub kind: FaultKind,
    /// May hold data.
    pub message: String,
    /// A fixed sentence, or a known exception's type and a line of the code.
    pub redacted: String,
}

impl Fault {
    /// `ancestry` is the exception's class, then the classes that it inherits from.
    pub(super) fn exception(
        ancestry: &[String],
        line: Option<i64>,
        traceback: &str,
        code: &str,
    ) -> Self {
        let name = ancestry
            .iter()
            .map(String::as_str)
            .find(|name| KNOWN_EXCEPTIONS.contains(name))
            .unwrap_or("Exception");
        let redacted = match line.filter(|&line| is_line_of(code, line)) {
            Some(line) => format!("{name} at line {line}"),
            None => name.into(),
        };
        Self {
            kind: FaultKind::Exception,
            message: clip(traceback, MAX_MESSAGE_BYTES).into(),
            redacted,
        }
    }

    pub(super) fn timeout(limits: Limits) -> Self {
        let seconds = limits.time.as_secs_f32();
        Self::fixed(
            FaultKind::Timeout,
            format!("The code was stopped after {seconds} s. Use fewer rows or loops."),
        )
    }

    pub(super) fn memory(limits: Limits) -> Self {
        let mebibytes = limits.memory_bytes / MEBIBYTE;
        Self::fixed(
            FaultKind::Memory,
            format!("The code needs over {mebibytes} MiB. Aggregate in SQL first."),
        )
    }

    pub(super) fn too_much_printed() -> Self {
        Self::fixed(
            FaultKind::Flood,
            "The code printed too much. Leave the answer in `result` instead.",
        )
    }

    pub(super) fn result_too_large() -> Self {
        Self::fixed(
            FaultKind::Flood,
            "`result` is too large. Keep fewer rows or columns.",
        )
    }

    pub(super) fn too_many_files() -> Self {
        Self::fixed(
            FaultKind::Flood,
            "The code made too many files. Work in memory instead.",
        )
    }

    pub(super) fn no_result() -> Self {
        Self::fixed(
            FaultKind::NoResult,
            "The code left nothing in `result`. Assign the answer to it.",
        )
    }

    pub(super) fn crashed() -> Self {
        Self::fixed(
            FaultKind::Crashed,
            "Python stopped without a readable result. Try another method or fewer rows.",
        )
    }

    pub(super) fn unavailable(cause: impl Display) -> Self {
        let fault = Self::fixed(
            FaultKind::Unavailable,
            "The Python sandbox could not start.",
        );
        Self {
            message: clip(cause.to_string().trim(), MAX_MESSAGE_BYTES).into(),
            ..fault
        }
    }

    pub(super) fn with_printed(mut self, printed: &str) -> Self {
        if !printed.trim().is_empty() {
            self.message = format!("{}\nPrinted:\n{}", self.message, printed.trim_end());
        }
        self
    }

    /// A fault whose message holds no data, and so needs no redacting.
    fn fixed(kind: FaultKind, sentence: impl Into<String>) -> Self {
        let redacted = sentence.into();
        Self {
            kind,
            message: redacted.clone(),
            redacted,
        }
    }
}

/// The code chooses the line number, and any number outside its own lines could be a value of the data.
fn is_line_of(code: &str, line: i64) -> bool {
    let lines = 1..=code.lines().count();
    usize::try_from(line).is_ok_and(|line| lines.contains(&line))
}
