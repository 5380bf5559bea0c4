//! Why a run gave no table, told twice: in full, and in words that the code did not choose.

use std::fmt::Display;

use super::Limits;
use crate::domain::text::clip;

const MAX_MESSAGE_BYTES: usize = 4000;

/// The code can name an exception after a value, so only these names are repeated.
const KNOWN_EXCEPTIONS: &str = "ArithmeticError AssertionError AttributeError ImportError IndentationError IndexError \
    KeyError LookupError ModuleNotFoundError NameError NotImplementedError OSError FileNotFoundError PermissionError \
    OverflowError RecursionError RuntimeError StopIteration SyntaxError SystemExit TypeError UnboundLocalError \
    UnicodeError ValueError ZeroDivisionError FloatingPointError AxisError LinAlgError UFuncTypeError DataError \
    DateParseError IndexingError IntCastingNaNError InvalidIndexError MergeError OutOfBoundsDatetime ParserError \
    SpecificationError UndefinedVariableError MissingDataError PatsyError";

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
        let known = |name: &String| KNOWN_EXCEPTIONS.split(' ').find(|known| known == name);
        let name = ancestry.iter().find_map(known).unwrap_or("Exception");
        let line = line.and_then(|line| usize::try_from(line).ok());
        let redacted = match line.filter(|line| (1..=code.lines().count()).contains(line)) {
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
        let mebibytes = limits.memory_bytes >> 20;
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

    fn fixed(kind: FaultKind, sentence: impl Into<String>) -> Self {
        let redacted = sentence.into();
        Self {
            kind,
            message: redacted.clone(),
            redacted,
        }
    }
}
