//! What a grammar allows next, and what it forces.
//!
//! llama.cpp tests tokens one by one, which takes longer for a whole vocabulary than a step of the model. So only the
//! tokens that could matter are tested.

use anyhow::Context;
use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::sampling::LlamaSampler;
use llama_cpp_2::token::LlamaToken;
use llama_cpp_2::token::data::LlamaTokenData;
use llama_cpp_2::token::data_array::LlamaTokenDataArray;

use super::sequence::BATCH_TOKENS;

/// A token has at least one byte, so the forced tokens fit in a batch with the one before them.
const MAX_FORCED_BYTES: usize = BATCH_TOKENS - 4;

/// The bytes of each token of a model.
pub struct Pieces {
    by_token: Vec<Vec<u8>>,
    /// The tokens of one byte, and those that end a reply. Any text starts like one of them.
    elementary: Vec<LlamaToken>,
}

impl Pieces {
    pub fn of(model: &LlamaModel) -> Self {
        let vocabulary = model.vocab();
        let piece = |token| vocabulary.token_to_piece(token, false, None);
        let by_token: Vec<_> = vocabulary.tokens().map(piece).collect();
        let is_elementary =
            |token: &LlamaToken| by_token[token.0 as usize].len() == 1 || vocabulary.is_eog(*token);
        Self {
            elementary: vocabulary.tokens().filter(is_elementary).collect(),
            by_token,
        }
    }

    /// A control token has none.
    pub fn bytes(&self, token: LlamaToken) -> &[u8] {
        &self.by_token[token.0 as usize]
    }
}

#[derive(Clone)]
pub struct Grammar<'a> {
    sampler: LlamaSampler,
    model: &'a LlamaModel,
    pieces: &'a Pieces,
}

impl<'a> Grammar<'a> {
    pub fn parse(text: &str, model: &'a LlamaModel, pieces: &'a Pieces) -> anyhow::Result<Self> {
        Ok(Self {
            sampler: LlamaSampler::grammar(model, text, "root")
                .context("The grammar is not valid")?,
            model,
            pieces,
        })
    }

    /// The token must be one that the grammar allows.
    pub fn accept(&mut self, token: LlamaToken) {
        self.sampler.accept(token);
    }

    /// Those of the candidates that may come next, in the same order.
    pub fn allowed(&mut self, candidates: &[LlamaTokenData]) -> Vec<LlamaTokenData> {
        // The grammar would take a control token for its text, which the reply does not get.
        let vocabulary = self.model.vocab();
        let counts = |candidate: &LlamaTokenData| {
            !self.pieces.bytes(candidate.id()).is_empty() || vocabulary.is_eog(candidate.id())
        };
        let mut array =
            LlamaTokenDataArray::from_iter(candidates.iter().copied().filter(counts), false);
        self.sampler.apply(&mut array);
        array.data.retain(|candidate| candidate.logit().is_finite());
        array.data
    }

    /// Whether nothing but the end may come next.
    pub fn is_complete(&mut self) -> bool {
        let vocabulary = self.model.vocab();
        let next = self.next_elementary();
        next.iter().all(|&token| vocabulary.is_eog(token))
    }

    /// The tokens that must come next, whatever the model predicts.
    pub fn forced_tokens(&mut self) -> Vec<LlamaToken> {
        if self.only_next_byte().is_none() {
            return Vec::new();
        }
        let mut ahead = self.clone();
        let mut bytes = Vec::new();
        while bytes.len() < MAX_FORCED_BYTES
            && let Some(token) = ahead.only_next_byte()
        {
            bytes.extend(self.pieces.bytes(token));
            ahead.accept(token);
        }
        let text = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        let mut tokens = self.model.vocab().tokenize(text.as_bytes(), false, false);
        // Some tokenizers put a space before a text.
        let spelled: Vec<u8> = tokens
            .iter()
            .flat_map(|&token| self.pieces.bytes(token))
            .copied()
            .collect();
        if spelled != text.as_bytes() {
            return Vec::new();
        }
        // The model may usually write the last of these bytes in one token with what follows them.
        if !ahead.is_complete() {
            tokens.pop();
        }
        tokens
    }

    fn only_next_byte(&mut self) -> Option<LlamaToken> {
        let next = self.next_elementary();
        let &first = next.first()?;
        let byte = self.pieces.bytes(first);
        let is_only = next.iter().all(|&token| self.pieces.bytes(token) == byte);
        (is_only && !self.model.vocab().is_eog(first)).then_some(first)
    }

    fn next_elementary(&mut self) -> Vec<LlamaToken> {
        let candidate = |&token| LlamaTokenData::new(token, 0.0, 0.0);
        let candidates: Vec<_> = self.pieces.elementary.iter().map(candidate).collect();
        self.allowed(&candidates)
            .iter()
            .map(LlamaTokenData::id)
            .collect()
    }
}
