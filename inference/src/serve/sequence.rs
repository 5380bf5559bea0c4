//! The tokens that the model has read, kept in step with llama.cpp's cache of them.

use std::path::Path;

use llama_cpp_2::context::LlamaContext;
use llama_cpp_2::llama_batch::LlamaBatch;
use llama_cpp_2::token::LlamaToken;

use crate::channel::Cancellation;

/// A cancellation waits for the end of a batch. On a processor, a larger one is read no faster.
pub const BATCH_TOKENS: usize = 64;
/// llama.cpp can hold several sequences, and the engine uses one.
const ID: i32 = 0;

pub struct Sequence<'a> {
    context: LlamaContext<'a>,
    tokens: Vec<LlamaToken>,
    /// The position of the first token of the latest batch.
    batch_start: usize,
}

pub fn common_length(one: &[LlamaToken], other: &[LlamaToken]) -> usize {
    one.iter()
        .zip(other)
        .take_while(|(one, other)| one == other)
        .count()
}

impl<'a> Sequence<'a> {
    pub fn new(context: LlamaContext<'a>) -> Self {
        Self {
            context,
            tokens: Vec::new(),
            batch_start: 0,
        }
    }

    pub fn tokens(&self) -> &[LlamaToken] {
        &self.tokens
    }

    pub fn capacity(&self) -> usize {
        self.context.n_ctx() as usize
    }

    /// Forgets all but the start that it shares with `tokens`.
    pub fn keep_what_starts(&mut self, tokens: &[LlamaToken]) {
        self.truncate(common_length(&self.tokens, tokens));
    }

    /// A recurrent model cannot go back, so it forgets everything.
    pub fn truncate(&mut self, length: usize) {
        if length >= self.tokens.len() {
            return;
        }
        match self.context.kv_cache_seq_rm(ID, Some(length as u32), None) {
            Ok(()) => self.tokens.truncate(length),
            Err(_) => self.clear(),
        }
    }

    fn clear(&mut self) {
        self.context.clear_kv_cache();
        self.tokens.clear();
    }

    /// Reads the rest of `tokens`, whose start it already holds.
    pub fn read_up_to(
        &mut self,
        tokens: &[LlamaToken],
        cancellation: &Cancellation,
    ) -> anyhow::Result<()> {
        for batch in tokens[self.tokens.len()..].chunks(BATCH_TOKENS) {
            cancellation.check()?;
            self.read(batch, 0)?;
        }
        Ok(())
    }

    /// Reads one batch, and predicts what follows each of its last `predictions` tokens.
    pub fn read(&mut self, tokens: &[LlamaToken], predictions: usize) -> anyhow::Result<()> {
        self.batch_start = self.tokens.len();
        let mut batch = LlamaBatch::new(tokens.len(), 1);
        for (index, &token) in tokens.iter().enumerate() {
            let position = i32::try_from(self.batch_start + index)?;
            batch.add(token, position, &[ID], index + predictions >= tokens.len())?;
        }
        if let Err(error) = self.context.decode(&mut batch) {
            self.clear();
            return Err(error.into());
        }
        self.tokens.extend(tokens);
        Ok(())
    }

    /// The logit of each token, after the one at `position` of the latest batch's predictions.
    pub fn logits_after(&self, position: usize) -> &[f32] {
        self.context
            .get_logits_ith((position - self.batch_start) as i32)
    }

    pub fn save(&self, file: &Path) -> anyhow::Result<()> {
        self.context.state_seq_save_file(file, ID, &self.tokens)?;
        Ok(())
    }

    /// Returns whether the file held the state after `expected`. If not, the sequence is left empty.
    pub fn load(&mut self, file: &Path, expected: &[LlamaToken]) -> bool {
        match self.context.state_seq_load_file(file, ID, expected.len()) {
            Ok((tokens, _)) if tokens == expected => {
                self.tokens = tokens;
                true
            }
            _ => {
                self.clear();
                false
            }
        }
    }
}
