//! Migrates an upload of format 1, which recorded no encodings.
//!
//! Its text files must go on reading as they did, so this is a frozen copy of how they were decoded under that
//! format. Do not improve it, and do not use it for anything else.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, MACINTOSH, SHIFT_JIS, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use flate2::bufread::MultiGzDecoder;

/// Parquet, zipped workbooks, xls and SQLite.
const BINARY_SIGNATURES: [&[u8]; 4] = [
    b"PAR1",
    b"PK\x03\x04",
    b"\xd0\xcf\x11\xe0",
    b"SQLite format 3\0",
];
const CHUNK_BYTES: usize = 64 << 10;
/// How far it looks for the first bytes that are not ASCII.
const SEARCHED_CHUNKS: usize = 512;
const SAMPLE_BYTES: usize = 8 * CHUNK_BYTES;
/// à, ç, é, è and ê in Mac Roman.
const MAC_ACCENTS: &[u8] = b"\x88\x8d\x8e\x8f\x90";
/// à, and the start of the other lower-case accented letters, in Windows-1252.
const FIRST_WINDOWS_ACCENT: u8 = 0xe0;

/// `None` if the file is not text.
pub fn detect_encoding(path: &Path) -> io::Result<Option<&'static Encoding>> {
    let mut file = open_unpacked(path)?;
    let mut sample = read_chunk(&mut file)?;
    if BINARY_SIGNATURES
        .iter()
        .any(|signature| sample.starts_with(signature))
    {
        return Ok(None);
    }
    if let Some(encoding) = marked_or_utf_16(&sample) {
        return Ok(Some(encoding));
    }
    for _ in 0..SEARCHED_CHUNKS {
        let chunk = read_chunk(&mut file)?;
        if chunk.is_empty() || sample.len() >= SAMPLE_BYTES {
            break;
        }
        if sample.is_ascii() {
            sample.clear();
        }
        sample.extend(chunk);
    }
    Ok(Some(if is_mostly_utf_8(&sample) {
        UTF_8
    } else {
        legacy_encoding(&sample)
    }))
}

fn marked_or_utf_16(start: &[u8]) -> Option<&'static Encoding> {
    let zeros_from = |first| {
        start
            .iter()
            .skip(first)
            .step_by(2)
            .filter(|byte| **byte == 0)
            .count()
    };
    let even_zeros = zeros_from(0);
    let odd_zeros = zeros_from(1);
    if let Some((encoding, _)) = Encoding::for_bom(start) {
        Some(encoding)
    } else if odd_zeros > start.len() / 4 && even_zeros < odd_zeros / 8 {
        Some(UTF_16LE)
    } else if even_zeros > start.len() / 4 && odd_zeros < even_zeros / 8 {
        Some(UTF_16BE)
    } else {
        None
    }
}

fn is_mostly_utf_8(sample: &[u8]) -> bool {
    let valid = sample
        .utf8_chunks()
        .map(|part| count_non_ascii(part.valid()));
    let invalid = sample
        .utf8_chunks()
        .filter(|part| !part.invalid().is_empty());
    invalid.count() <= valid.sum::<usize>()
}

fn legacy_encoding(sample: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, false);
    let guess = detector.guess(None, Utf8Detection::Deny);

    // Japanese letters come in runs. The last letter is not checked, because the sample may have cut it.
    let (japanese, _) = SHIFT_JIS.decode_without_bom_handling(sample);
    let is_valid = !japanese
        .chars()
        .rev()
        .skip(1)
        .any(|letter| letter == char::REPLACEMENT_CHARACTER);
    let pairs = japanese.chars().zip(japanese.chars().skip(1));
    let in_runs = pairs
        .filter(|(one, next)| !one.is_ascii() && !next.is_ascii())
        .count();
    let looks_japanese = is_valid && in_runs > 1 && in_runs * 3 > count_non_ascii(&japanese);
    let mac_accents = sample
        .iter()
        .filter(|byte| MAC_ACCENTS.contains(byte))
        .count();
    let windows_accents = sample
        .iter()
        .filter(|byte| **byte >= FIRST_WINDOWS_ACCENT)
        .count();

    if guess.is_single_byte() && looks_japanese {
        SHIFT_JIS
    } else if !guess.is_single_byte() && in_runs > 0 {
        guess
    } else if mac_accents > windows_accents {
        MACINTOSH
    } else {
        detector.guess(Some(b"fr"), Utf8Detection::Deny)
    }
}

fn count_non_ascii(text: &str) -> usize {
    text.chars().filter(|letter| !letter.is_ascii()).count()
}

pub fn is_valid_utf_8(path: &Path) -> io::Result<bool> {
    let mut file = open_unpacked(path)?;
    while let Some(chunk) = read_whole_characters(&mut file)? {
        if str::from_utf8(&chunk).is_err() {
            return Ok(false);
        }
    }
    Ok(true)
}

/// In a UTF-8 file, any invalid bytes were read as Windows-1252. No encoding does that, so this writes out the result.
pub fn write_repaired(path: &Path, output: &mut impl Write) -> io::Result<()> {
    let mut file = open_unpacked(path)?;
    while let Some(chunk) = read_whole_characters(&mut file)? {
        let mut text = String::new();
        for part in chunk.utf8_chunks() {
            let (repaired, _) = WINDOWS_1252.decode_without_bom_handling(part.invalid());
            text.push_str(part.valid());
            text.push_str(&repaired);
        }
        output.write_all(text.as_bytes())?;
    }
    Ok(())
}

fn open_unpacked(path: &Path) -> io::Result<Box<dyn BufRead>> {
    let mut file = BufReader::new(File::open(path)?);
    if file.fill_buf()?.starts_with(b"\x1f\x8b") {
        return Ok(Box::new(BufReader::new(MultiGzDecoder::new(file))));
    }
    Ok(Box::new(file))
}

fn read_chunk(file: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut chunk = Vec::with_capacity(CHUNK_BYTES);
    file.take(CHUNK_BYTES as u64).read_to_end(&mut chunk)?;
    Ok(chunk)
}

/// A chunk, with the continuation bytes of its last UTF-8 character. `None` at the end of the file.
fn read_whole_characters(file: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut chunk = read_chunk(file)?;
    while let &[byte @ 0x80..=0xbf, ..] = file.fill_buf()? {
        chunk.push(byte);
        file.consume(1);
    }
    Ok(if chunk.is_empty() { None } else { Some(chunk) })
}
