//! Opens a text file, gzipped or not and in any usual encoding, as UTF-8 with `\n` line ends.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{
    Decoder, DecoderResult, Encoding, MACINTOSH, SHIFT_JIS, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252,
};
use flate2::bufread::MultiGzDecoder;

use super::{Result, io_problem};
use crate::domain::{LoadProblem, LoadProblemKind};

const CHUNK_BYTES: usize = 64 << 10;
/// How far to look for the first letters that tell one encoding from another.
const SEARCHED_CHUNKS: usize = 512;
const TELLING_CHUNKS: usize = 8;

pub struct TextFile<'a> {
    path: &'a Path,
    pub encoding: &'static Encoding,
    pub is_gzipped: bool,
    max_bytes: u64,
    /// Told the share of the file that has been read.
    progress: &'a (dyn Fn(f64) + Sync),
    /// Sequences that are not of the encoding, in the latest reading.
    pub bad_bytes: AtomicU64,
}

impl<'a> TextFile<'a> {
    pub fn new(path: &'a Path, max_bytes: u64, progress: &'a (dyn Fn(f64) + Sync)) -> Result<Self> {
        let is_gzipped = BufReader::new(File::open(path).map_err(io_problem)?)
            .fill_buf()
            .map_err(io_problem)?
            .starts_with(b"\x1f\x8b");
        let mut file = Self {
            path,
            encoding: UTF_8,
            is_gzipped,
            max_bytes,
            progress,
            bad_bytes: AtomicU64::new(0),
        };
        file.encoding = file.guess_encoding().map_err(io_problem)?;
        Ok(file)
    }

    pub fn choose_encoding(&mut self, label: &str) -> Result<()> {
        let unknown =
            || LoadProblem::new(LoadProblemKind::BadChoice, format!("encoding = {label:?}"));
        self.encoding = Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(unknown)?;
        Ok(())
    }

    /// Unpacked, and not decoded.
    pub fn bytes(&self) -> io::Result<Box<dyn Read + Send + 'a>> {
        let file = File::open(self.path)?;
        let counted = Counted {
            length: file.metadata()?.len(),
            file,
            read: 0,
            progress: self.progress,
        };
        Ok(if self.is_gzipped {
            Box::new(MultiGzDecoder::new(BufReader::new(counted)))
        } else {
            Box::new(counted)
        })
    }

    pub fn open(&self) -> Result<Decoded<'_>> {
        self.bad_bytes.store(0, Ordering::Relaxed);
        let (bytes, decoder) = (
            self.bytes().map_err(io_problem)?,
            self.encoding.new_decoder(),
        );
        Ok(Decoded {
            file: self,
            bytes,
            decoder,
            text: Vec::new(),
            given: 0,
            total: 0,
            after_return: false,
            is_ended: false,
        })
    }

    /// Up to `length` bytes of its beginning.
    pub fn head(&self, length: u64) -> Result<String> {
        let mut bytes = Vec::new();
        self.open()?
            .take(length)
            .read_to_end(&mut bytes)
            .map_err(io_problem)?;
        Ok(String::from_utf8_lossy(&bytes).into())
    }

    fn guess_encoding(&self) -> io::Result<&'static Encoding> {
        let mut bytes = self.bytes()?;
        let mut sample = chunk(&mut bytes)?;
        let zeros = |parity| {
            sample
                .iter()
                .skip(parity)
                .step_by(2)
                .filter(|byte| **byte == 0)
                .count()
        };
        match Encoding::for_bom(&sample) {
            Some((encoding, _)) => return Ok(encoding),
            None if zeros(1) > sample.len() / 4 && zeros(0) < zeros(1) / 8 => return Ok(UTF_16LE),
            None if zeros(0) > sample.len() / 4 && zeros(1) < zeros(0) / 8 => return Ok(UTF_16BE),
            None => {}
        }
        for _ in 0..SEARCHED_CHUNKS {
            let next = chunk(&mut bytes)?;
            if next.is_empty() || sample.len() >= TELLING_CHUNKS * CHUNK_BYTES {
                break;
            } else if sample.is_ascii() {
                sample.clear();
            }
            sample.extend(next);
        }
        let (mut good, mut bad) = (0, 0);
        for part in sample.utf8_chunks() {
            good += part
                .valid()
                .chars()
                .filter(|letter| !letter.is_ascii())
                .count();
            bad += usize::from(!part.invalid().is_empty());
        }
        if bad <= good {
            return Ok(UTF_8);
        }
        Ok(legacy_encoding(&sample))
    }

    /// A word that no language has, such as `£ódŸ`, when the encoding was a guess.
    pub fn odd_word(&self) -> Option<String> {
        let is_odd = |letter: char| {
            "‚„†‡ˆ‰‹›Ÿ¤¦¨¯¹¼¾ƒ".contains(letter) || ('\u{80}'..'\u{a0}').contains(&letter)
        };
        let head = self
            .encoding
            .is_single_byte()
            .then(|| self.head(CHUNK_BYTES as u64).ok())??;
        let mut words =
            head.split(|letter: char| letter.is_ascii() && !letter.is_ascii_alphabetic());
        words
            .find(|word| {
                word.contains(is_odd) && word.contains(|letter: char| letter.is_ascii_alphabetic())
            })
            .map(String::from)
    }
}

fn legacy_encoding(sample: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, false);
    let guess = detector.guess(None, Utf8Detection::Deny);
    // The detector needs varied prose, and a column of a few names is not that. Japanese letters come in runs.
    let japanese: Vec<_> = SHIFT_JIS
        .decode_without_bom_handling(sample)
        .0
        .chars()
        .collect();
    let is_valid =
        !japanese[..japanese.len().saturating_sub(1)].contains(&char::REPLACEMENT_CHARACTER);
    let in_runs = japanese
        .windows(2)
        .filter(|pair| !pair[0].is_ascii() && !pair[1].is_ascii())
        .count();
    let count = |is_wanted: fn(&&u8) -> bool| sample.iter().filter(is_wanted).count();
    if is_valid
        && guess.is_single_byte()
        && in_runs > 1
        && in_runs * 3 > japanese.iter().filter(|letter| !letter.is_ascii()).count()
    {
        SHIFT_JIS
    } else if !guess.is_single_byte() && in_runs > 0 {
        guess
    } else if count(|byte| b"\x88\x8d\x8e\x8f\x90".contains(byte)) > count(|byte| **byte >= 0xe0) {
        // Those are à, ç, é, è and ê on an old Mac.
        MACINTOSH
    } else {
        // A few accents fit several Latin encodings, and then the Western one is the likeliest.
        detector.guess(Some(b"fr"), Utf8Detection::Deny)
    }
}

fn chunk(bytes: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut chunk = Vec::with_capacity(CHUNK_BYTES);
    bytes
        .take(CHUNK_BYTES as u64)
        .read_to_end(&mut chunk)
        .map(|_| chunk)
}

struct Counted<'a> {
    file: File,
    length: u64,
    read: u64,
    progress: &'a (dyn Fn(f64) + Sync),
}

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        self.read += count as u64;
        (self.progress)(self.read as f64 / self.length.max(1) as f64);
        Ok(count)
    }
}

pub struct Decoded<'a> {
    file: &'a TextFile<'a>,
    bytes: Box<dyn Read + Send + 'a>,
    decoder: Decoder,
    text: Vec<u8>,
    given: usize,
    total: u64,
    after_return: bool,
    is_ended: bool,
}

impl Decoded<'_> {
    fn refill(&mut self) -> io::Result<()> {
        let bytes = chunk(&mut self.bytes)?;
        self.total += bytes.len() as u64;
        if self.total > self.file.max_bytes {
            return Err(io::Error::other(super::too_large(self.file.max_bytes)));
        }
        self.is_ended = bytes.is_empty();
        let (mut text, mut done) = (String::with_capacity(3 * bytes.len() + 16), 0);
        loop {
            let (result, read) = self.decoder.decode_to_string_without_replacement(
                &bytes[done..],
                &mut text,
                self.is_ended,
            );
            done += read;
            match result {
                DecoderResult::InputEmpty => break,
                DecoderResult::OutputFull => text.reserve(CHUNK_BYTES),
                DecoderResult::Malformed(length, after) => {
                    self.file.bad_bytes.fetch_add(1, Ordering::Relaxed);
                    let end = done.saturating_sub(after.into());
                    // Lines from an older tool, pasted into a UTF-8 file.
                    match end
                        .checked_sub(length.into())
                        .filter(|_| self.file.encoding == UTF_8)
                    {
                        Some(start) => {
                            text += &WINDOWS_1252
                                .decode_without_bom_handling(&bytes[start..end])
                                .0
                        }
                        None => text.push(char::REPLACEMENT_CHARACTER),
                    }
                }
            }
        }
        self.keep(text.as_bytes());
        Ok(())
    }

    /// Unifies line ends, and drops the NULs and Ctrl-Z that old exports pad with.
    fn keep(&mut self, text: &[u8]) {
        self.text.clear();
        self.given = 0;
        let mut start = usize::from(self.after_return && text.starts_with(b"\n"));
        for at in memchr::memchr3_iter(b'\r', 0, 0x1a, text) {
            self.text.extend_from_slice(&text[start..at]);
            if text[at] == b'\r' && text.get(at + 1) != Some(&b'\n') {
                self.text.push(b'\n');
            }
            start = at + 1;
        }
        self.text.extend_from_slice(&text[start..]);
        self.after_return = text.ends_with(b"\r");
    }
}

impl Read for Decoded<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.given == self.text.len() && !self.is_ended {
            self.refill()?;
        }
        let count = (&self.text[self.given..]).read(buffer)?;
        self.given += count;
        Ok(count)
    }
}
