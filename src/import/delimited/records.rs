//! Splits text into records, and counts its lines.

use std::io::{self, BufRead};

use csv_core::{ReadRecordResult, ReaderBuilder, Terminator};
use encoding_rs::UTF_8;
use memchr::{memchr2, memrchr};

use crate::import::grid::Fields;

/// How a file's cells are separated and quoted.
#[derive(Clone, Copy, Debug)]
pub struct Syntax {
    /// `None` for a single column.
    pub separator: Option<u8>,
    pub escapes_with_backslash: bool,
}

#[derive(Debug, PartialEq)]
pub enum Outcome {
    Record,
    /// The text ended inside quotes. Only the fields before them were read.
    UnclosedQuote,
    End,
}

/// Reads UTF-8 text whose lines end with `\n`. An empty line is a record of one empty field.
pub struct Records<Source> {
    source: Source,
    separator: u8,
    parser: csv_core::Reader,
    /// Whole lines, of which those before `position` have been read.
    block: String,
    position: usize,
    /// Room for the parser to write a record without its quotes, and the end of each field.
    record: Vec<u8>,
    ends: Vec<usize>,
    pub lines_read: u64,
}

impl<Source: BufRead> Records<Source> {
    pub fn new(source: Source, syntax: Syntax) -> Self {
        // The text has no carriage return, so as a separator it splits nothing.
        let separator = syntax.separator.unwrap_or(b'\r');
        let parser = ReaderBuilder::new()
            .delimiter(separator)
            .escape(syntax.escapes_with_backslash.then_some(b'\\'))
            .terminator(Terminator::Any(b'\n'))
            .build();
        Self {
            source,
            separator,
            parser,
            block: String::new(),
            position: 0,
            record: vec![0],
            ends: vec![0],
            lines_read: 0,
        }
    }

    #[inline]
    pub fn read(&mut self, fields: &mut Fields) -> io::Result<Outcome> {
        if !self.has_more()? {
            return Ok(Outcome::End);
        }
        let rest = &self.block[self.position..];
        match memchr2(b'\n', b'"', rest.as_bytes()) {
            // Most lines have no quote, and splitting one takes a third of the parser's time.
            Some(end) if rest.as_bytes()[end] == b'\n' => {
                fields.split(&rest[..end], self.separator);
                self.position += end + 1;
                self.lines_read += 1;
                Ok(Outcome::Record)
            }
            _ => self.parse(fields),
        }
    }

    fn parse(&mut self, fields: &mut Fields) -> io::Result<Outcome> {
        let first_line = self.parser.line();
        let mut length = 0;
        let mut count = 0;
        let outcome = loop {
            if !self.has_more()? {
                break Outcome::UnclosedQuote;
            }
            let input = &self.block.as_bytes()[self.position..];
            let (result, read, written, ended) =
                self.parser
                    .read_record(input, &mut self.record[length..], &mut self.ends[count..]);
            self.position += read;
            length += written;
            count += ended;
            match result {
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputFull => self.record.resize(self.record.len() * 2, 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(self.ends.len() * 2, 0),
                ReadRecordResult::Record | ReadRecordResult::End => break Outcome::Record,
            }
        };
        self.lines_read += self.parser.line() - first_line;

        let text = UTF_8.decode_without_bom_handling(&self.record[..length]).0;
        fields.clear();
        let mut start = 0;
        for &end in &self.ends[..count] {
            fields.push(text.get(start..end).unwrap_or_default());
            start = end;
        }
        Ok(outcome)
    }

    #[inline]
    fn has_more(&mut self) -> io::Result<bool> {
        if self.position == self.block.len() {
            self.read_block()?;
        }
        Ok(!self.block.is_empty())
    }

    fn read_block(&mut self) -> io::Result<()> {
        self.block.clear();
        self.position = 0;
        let buffered = self.source.fill_buf()?;
        let length = memrchr(b'\n', buffered).map_or(0, |last| last + 1);
        self.block += &UTF_8.decode_without_bom_handling(&buffered[..length]).0;
        self.source.consume(length);
        // The next line goes on past what was buffered.
        if self.source.read_line(&mut self.block)? > 0 && !self.block.ends_with('\n') {
            self.block.push('\n');
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    fn read_all(text: &str, syntax: Syntax) -> (Vec<Vec<String>>, Outcome, u64) {
        let mut records = Records::new(io::BufReader::with_capacity(16, text.as_bytes()), syntax);
        let mut fields = Fields::default();
        let mut read = Vec::new();
        loop {
            match records.read(&mut fields).unwrap() {
                Outcome::Record => read.push(fields.iter().map(String::from).collect()),
                outcome => return (read, outcome, records.lines_read),
            }
        }
    }

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn records_are_those_of_the_csv_crate(
            text in r#"([a1é€ ;;,\\]{0,20}["\n\n]){0,8}\n"#,
            escapes_with_backslash: bool,
        ) {
            let syntax = Syntax { separator: Some(b';'), escapes_with_backslash };
            let (mut ours, outcome, lines) = read_all(&text, syntax);
            let reader = csv::ReaderBuilder::new()
                .delimiter(b';')
                .escape(escapes_with_backslash.then_some(b'\\'))
                .has_headers(false)
                .flexible(true)
                .from_reader(text.as_bytes());
            let mut theirs: Vec<Vec<String>> = reader.into_deserialize().flatten().collect();
            if outcome == Outcome::UnclosedQuote {
                theirs.pop();
            }
            ours.retain(|record| *record != [""]);
            theirs.retain(|record| *record != [""]);
            prop_assert_eq!(ours, theirs);
            prop_assert_eq!(lines, text.lines().count() as u64);
        }
    }
}
