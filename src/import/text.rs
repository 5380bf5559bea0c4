//! Reads a text file, whatever its encoding, as UTF-8 with `\n` line ends.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::atomic::{AtomicU64, Ordering};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr3, memmem};

use super::Result;
use super::input::Input;
use super::problem::{bad_choice, io_problem};

const CHUNK_BYTES: usize = 64 << 10;
/// How much the detector is shown. It is far too slow to read the whole of a large file.
const SAMPLE_BYTES: usize = 2 * CHUNK_BYTES;
/// A few accents fit several Latin encodings. This top-level domain tells the detector to prefer the Western one.
const LIKELIEST_ORIGIN: &[u8] = b"fr";
/// Signs that are not found inside the words of any language.
const ODD_SIGNS: &str = "‚„†‡ˆ‰‹›Ÿ¤¦¨¯¹¼¾ƒ";
const CTRL_Z: u8 = 0x1a;

pub struct TextFile<'a> {
    pub input: &'a Input<'a>,
    pub encoding: &'static Encoding,
    replaced_characters: AtomicU64,
}

impl<'a> TextFile<'a> {
    /// The encoding is that of the byte order mark, or else the one that `label` names, or else a guess.
    pub fn new(input: &'a Input<'a>, label: Option<&str>) -> Result<Self> {
        let named = label.map(encoding_named).transpose()?;
        let marked = Encoding::for_bom(&input.start).map(|(encoding, _)| encoding);
        let encoding = match marked.or(named) {
            Some(encoding) => encoding,
            None => guess_encoding(input).map_err(io_problem)?,
        };
        Ok(Self {
            input,
            encoding,
            replaced_characters: AtomicU64::new(0),
        })
    }

    pub fn open(&self) -> Result<impl Read + Send + '_> {
        self.replaced_characters.store(0, Ordering::Relaxed);
        let bytes = self.input.open_with_progress().map_err(io_problem)?;
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding(Some(self.encoding))
            .build_with_buffer(bytes, vec![0; CHUNK_BYTES])
            .map_err(io_problem)?;
        Ok(CleanText {
            source: decoded,
            is_after_return: false,
            replaced_characters: &self.replaced_characters,
        })
    }

    /// The beginning of the text, up to `length` bytes.
    pub fn head(&self, length: usize) -> Result<String> {
        let bytes = read_up_to(self.open()?, length).map_err(io_problem)?;
        Ok(String::from_utf8_lossy(&bytes).into())
    }

    /// How many `�` were read since the file was last opened. They stand for bytes that could not be decoded.
    pub fn replaced_characters(&self) -> u64 {
        self.replaced_characters.load(Ordering::Relaxed)
    }

    /// A word that no language has, such as `£ódŸ`. It is the only sign of a wrong single-byte encoding, in which
    /// any bytes are valid.
    pub fn odd_word(&self) -> Option<String> {
        if !self.encoding.is_single_byte() {
            return None;
        }
        let head = self.head(CHUNK_BYTES).ok()?;
        head.split(|letter: char| letter.is_ascii() && !letter.is_ascii_alphabetic())
            .find(|word| is_odd_word(word))
            .map(String::from)
    }
}

fn is_odd_word(word: &str) -> bool {
    let is_odd = |letter: char| ODD_SIGNS.contains(letter) || letter.is_control();
    word.contains(is_odd) && word.contains(|letter: char| letter.is_ascii_alphabetic())
}

fn encoding_named(label: &str) -> Result<&'static Encoding> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or_else(|| bad_choice(format!("encoding = {label:?}")))
}

fn guess_encoding(input: &Input) -> io::Result<&'static Encoding> {
    let mut bytes = BufReader::with_capacity(CHUNK_BYTES, input.open()?);
    // ASCII says nothing of the encoding, and the first accent may come very late.
    loop {
        let chunk = bytes.fill_buf()?;
        if chunk.is_empty() || !chunk.is_ascii() {
            break;
        }
        let length = chunk.len();
        bytes.consume(length);
    }
    let sample = read_up_to(bytes, SAMPLE_BYTES)?;
    let is_end_of_file = sample.len() < SAMPLE_BYTES;
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&sample, is_end_of_file);
    Ok(detector.guess(Some(LIKELIEST_ORIGIN), Utf8Detection::Allow))
}

fn read_up_to(source: impl Read, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(length as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Unifies the line ends of decoded text, and drops the NULs and Ctrl-Z that old exports are padded with.
struct CleanText<'a, Source> {
    source: Source,
    /// Whether the last chunk ended with `\r`, whose `\n` may begin the next.
    is_after_return: bool,
    replaced_characters: &'a AtomicU64,
}

impl<Source> CleanText<'_, Source> {
    /// Returns how many bytes are left, at the start of the chunk.
    fn clean(&mut self, chunk: &mut [u8]) -> usize {
        let replaced = memmem::find_iter(chunk, "\u{fffd}").count();
        self.replaced_characters
            .fetch_add(replaced as u64, Ordering::Relaxed);

        let mut start = usize::from(self.is_after_return && chunk.starts_with(b"\n"));
        self.is_after_return = chunk.ends_with(b"\r");
        let mut length = 0;
        while start < chunk.len() {
            let next = memchr3(b'\r', b'\0', CTRL_Z, &chunk[start..]);
            let end = next.map_or(chunk.len(), |offset| start + offset);
            if start > length {
                chunk.copy_within(start..end, length);
            }
            length += end - start;
            if chunk.get(end) == Some(&b'\r') && chunk.get(end + 1) != Some(&b'\n') {
                chunk[length] = b'\n';
                length += 1;
            }
            start = end + 1;
        }
        length
    }
}

impl<Source: Read> Read for CleanText<'_, Source> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.source.read(buffer)?;
            let length = self.clean(&mut buffer[..count]);
            // A chunk of padding leaves nothing, and is not the end.
            if length > 0 || count == 0 {
                return Ok(length);
            }
        }
    }
}
