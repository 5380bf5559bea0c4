//! The texts of a row, kept together so that a row needs no allocation for each of them.

use std::ops::Range;

#[derive(Clone, Debug, Default)]
pub struct Fields {
    /// Each field is followed by one byte, which is no part of it. A line of a text file can so be copied whole.
    text: String,
    ends: Vec<usize>,
}

impl Fields {
    pub fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
    }

    pub fn push(&mut self, field: &str) {
        self.text.push_str(field);
        self.ends.push(self.text.len());
        self.text.push('\n');
    }

    /// Takes the fields of a line that has no quotes, in place of its own. `separator` is ASCII.
    #[inline]
    pub fn split(&mut self, line: &str, separator: u8) {
        self.clear();
        self.text.push_str(line);
        self.text.push('\n');
        let (words, last_bytes) = line.as_bytes().as_chunks();
        for (index, word) in words.iter().enumerate() {
            let mut matches = matching_bytes(*word, separator);
            while matches != 0 {
                let offset = matches.trailing_zeros() as usize / 8;
                self.ends.push(index * word.len() + offset);
                matches &= matches - 1;
            }
        }
        for index in line.len() - last_bytes.len()..line.len() {
            if line.as_bytes()[index] == separator {
                self.ends.push(index);
            }
        }
        self.ends.push(line.len());
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// All the fields, with a byte after each.
    pub fn joined(&self) -> &str {
        &self.text
    }

    /// Where each field is in [`Self::joined`].
    #[inline]
    pub fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        let mut start = 0;
        self.ends.iter().map(move |&end| {
            let range = start..end;
            start = end + 1;
            range
        })
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.ranges().map(|range| &self.text[range])
    }

    pub fn is_blank(&self) -> bool {
        self.iter().all(|field| field.trim_start().is_empty())
    }
}

/// Sets the highest bit of each byte that is `wanted`. Fields are too short for `memchr` to pay off.
#[inline]
fn matching_bytes(bytes: [u8; 8], wanted: u8) -> u64 {
    const LOW_BITS: u64 = u64::from_le_bytes([0x7f; 8]);
    let differences = u64::from_le_bytes(bytes) ^ u64::from_le_bytes([wanted; 8]);
    // Adding carries into the highest bit of a byte, unless its other bits are all zero.
    let carries = (differences & LOW_BITS) + LOW_BITS;
    !(carries | differences | LOW_BITS)
}

impl PartialEq for Fields {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl<'a> FromIterator<&'a str> for Fields {
    fn from_iter<Texts: IntoIterator<Item = &'a str>>(texts: Texts) -> Self {
        let mut fields = Self::default();
        for text in texts {
            fields.push(text);
        }
        fields
    }
}
