//! The bytes of a file, unpacked if it is gzipped, and within the limit on their number.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;

use super::Result;
use super::problem::{io_problem, too_large};

const GZIP_SIGNATURE: &[u8] = b"\x1f\x8b";
const START_BYTES: u64 = 4096;

/// Is given the share of a file that has been read, from 0 to 1.
pub type ReportProgress<'a> = &'a (dyn Fn(f64) + Sync);

pub struct Input<'a> {
    path: &'a Path,
    max_bytes: u64,
    report_progress: ReportProgress<'a>,
    pub is_gzipped: bool,
    /// The first bytes, once unpacked.
    pub start: Vec<u8>,
}

impl<'a> Input<'a> {
    pub fn new(
        path: &'a Path,
        max_bytes: u64,
        report_progress: ReportProgress<'a>,
    ) -> Result<Self> {
        let mut file = BufReader::new(File::open(path).map_err(io_problem)?);
        let is_gzipped = file
            .fill_buf()
            .map_err(io_problem)?
            .starts_with(GZIP_SIGNATURE);
        let mut input = Self {
            path,
            max_bytes,
            report_progress,
            is_gzipped,
            start: Vec::new(),
        };
        let mut start = input.unpack(file).take(START_BYTES);
        start.read_to_end(&mut input.start).map_err(io_problem)?;
        Ok(input)
    }

    /// Reads from the beginning.
    pub fn open(&self) -> io::Result<impl Read + Send + use<'a>> {
        Ok(self.unpack(File::open(self.path)?))
    }

    /// Reads from the beginning, and reports how far it has come.
    pub fn open_with_progress(&self) -> io::Result<impl Read + Send + use<'a>> {
        let file = File::open(self.path)?;
        Ok(self.unpack(ProgressReader {
            length: file.metadata()?.len(),
            file,
            position: 0,
            report_progress: self.report_progress,
        }))
    }

    fn unpack(&self, file: impl Read + Send + 'a) -> LimitedReader<'a> {
        let source: Box<dyn Read + Send> = if self.is_gzipped {
            Box::new(MultiGzDecoder::new(BufReader::new(file)))
        } else {
            Box::new(file)
        };
        LimitedReader {
            source,
            position: 0,
            max_bytes: self.max_bytes,
        }
    }
}

struct ProgressReader<'a> {
    file: File,
    length: u64,
    position: u64,
    report_progress: ReportProgress<'a>,
}

impl Read for ProgressReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        self.position += count as u64;
        (self.report_progress)(self.position as f64 / self.length.max(1) as f64);
        Ok(count)
    }
}

/// Fails past the limit, where [`Read::take`] would end in silence.
struct LimitedReader<'a> {
    source: Box<dyn Read + Send + 'a>,
    position: u64,
    max_bytes: u64,
}

impl Read for LimitedReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        self.position += count as u64;
        if self.position > self.max_bytes {
            return Err(io::Error::other(too_large(self.max_bytes)));
        }
        Ok(count)
    }
}
