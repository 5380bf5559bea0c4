//! Shares a model's context window among the parts of a request.

use crate::model::Profile;

/// A low estimate, since tokens are short in French and in SQL.
const BYTES_PER_TOKEN: usize = 3;
/// Kept for the hints and examples that come with a question.
const QUESTION_CONTEXT_BYTES: usize = 1000;
/// Every example is read before the first answer, and each takes a processor a few seconds.
const MAX_EXAMPLE_BYTES: usize = 5000;
// Past these two, more history or more rows cost money and add little.
const MAX_HISTORY_BYTES: usize = 24_000;
const MAX_RESULT_BYTES: usize = 8000;
const MIN_RESULT_BYTES: usize = 300;

pub struct Window {
    tokens: usize,
    /// The part that is kept for the reply.
    reply_tokens: usize,
}

impl Window {
    pub fn of(profile: &Profile) -> Self {
        Self {
            tokens: profile.context_tokens,
            reply_tokens: profile.max_output_tokens.min(profile.context_tokens / 2),
        }
    }

    /// The schema takes what the settings allow, up to two fifths of the window.
    pub fn schema_bytes(&self, allowed_tokens: usize) -> usize {
        allowed_tokens.min(self.tokens * 2 / 5) * BYTES_PER_TOKEN
    }

    /// Worked examples take up to a fifth of the window.
    pub fn example_bytes(&self) -> usize {
        (self.tokens * BYTES_PER_TOKEN / 5).min(MAX_EXAMPLE_BYTES)
    }

    /// The history takes half of what the prompt and the question leave. `None` if they do not fit.
    pub fn history_bytes(&self, used_bytes: usize) -> Option<usize> {
        let left = self
            .request_bytes()
            .checked_sub(used_bytes + QUESTION_CONTEXT_BYTES)?;
        Some((left / 2).min(MAX_HISTORY_BYTES))
    }

    /// A result takes a third of what is left, so that there is always room to go on.
    pub fn result_bytes(&self, used_bytes: usize) -> usize {
        let left = self.request_bytes().saturating_sub(used_bytes);
        (left / 3).clamp(MIN_RESULT_BYTES, MAX_RESULT_BYTES)
    }

    fn request_bytes(&self) -> usize {
        (self.tokens - self.reply_tokens) * BYTES_PER_TOKEN
    }
}
