//! The names of the files that people download.

use super::Translator;
use crate::domain::text::folded_words;

const MAX_WORDS: usize = 14;
const MAX_WORD_BYTES: usize = 23;

impl Translator {
    /// The name says that rows are missing or in doubt, because it goes wherever the file does. Only ASCII letters and
    /// digits are kept, because they are safe in any header and on any file system.
    pub fn file_name(self, title: &str, is_doubtful: bool, is_partial: bool) -> String {
        let marks = [(is_partial, "partial-file"), (is_doubtful, "doubtful-file")];
        let marks = marks.into_iter().filter(|(applies, _)| *applies);
        let mut words: Vec<_> = marks
            .flat_map(|(_, id)| folded_words(&self.get(id)))
            .collect();
        words.extend(folded_words(title));
        words.retain(|word| {
            word.len() <= MAX_WORD_BYTES && word.bytes().all(|byte| byte.is_ascii_alphanumeric())
        });
        words.truncate(MAX_WORDS);
        if words.is_empty() {
            return "causette".into();
        }
        words.join("-")
    }
}
