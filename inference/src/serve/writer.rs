//! Writes one reply, a token at a time.

use std::mem;

use anyhow::Context;
use causette_inference_protocol::{Event, Fork, Generate, Generated};
use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::sampling::LlamaSampler;
use llama_cpp_2::token::LlamaToken;
use llama_cpp_2::token::data::LlamaTokenData;
use llama_cpp_2::token::data_array::LlamaTokenDataArray;

use super::grammar::{Grammar, Pieces};
use super::lookup;
use super::sequence::Sequence;
use crate::channel::{Cancellation, send};

/// The rest of the vocabulary is looked at only when the grammar allows none of this many likeliest tokens.
const LIKELY_TOKENS: usize = 64;
/// llama.cpp's quickest product of matrices takes this many tokens at a time.
const TOKENS_AT_A_TIME: usize = 4;
/// An alternative with a smaller share is not worth reporting.
const MIN_FORK_SHARE: f32 = 0.02;
/// Given this seed, llama.cpp draws one at random.
const RANDOM_SEED: u32 = u32::MAX;

pub struct Writer<'a, 'model> {
    model: &'a LlamaModel,
    pieces: &'a Pieces,
    sequence: &'a mut Sequence<'model>,
    grammar: Option<Grammar<'a>>,
    /// `None` always takes the likeliest token.
    sampler: Option<LlamaSampler>,
    max_tokens: usize,
    text: Vec<u8>,
    sent_bytes: usize,
    generated: Generated,
}

impl<'a, 'model> Writer<'a, 'model> {
    pub fn new(
        model: &'a LlamaModel,
        pieces: &'a Pieces,
        sequence: &'a mut Sequence<'model>,
        grammar: Option<Grammar<'a>>,
        request: &Generate,
    ) -> Self {
        let at_random = || {
            let draw = LlamaSampler::dist(RANDOM_SEED);
            LlamaSampler::chain_simple([LlamaSampler::temp(request.temperature), draw])
        };
        Self {
            sampler: (request.temperature > 0.0).then(at_random),
            max_tokens: request.max_tokens,
            text: Vec::new(),
            sent_bytes: 0,
            generated: Generated::default(),
            model,
            pieces,
            sequence,
            grammar,
        }
    }

    pub fn write(
        mut self,
        last_of_prompt: LlamaToken,
        cancellation: &Cancellation,
    ) -> anyhow::Result<Generated> {
        let mut latest = last_of_prompt;
        loop {
            let mut unread = vec![latest];
            let forced = self.grammar.as_mut().map(Grammar::forced_tokens);
            for token in forced.into_iter().flatten() {
                self.push(token);
                unread.push(token);
            }
            self.send_text();
            if self.grammar.as_mut().is_some_and(Grammar::is_complete) {
                return Ok(self.generated);
            }
            let needed = self.sequence.tokens().len() + unread.len() + TOKENS_AT_A_TIME;
            if self.generated.written_tokens >= self.max_tokens || needed > self.sequence.capacity()
            {
                self.generated.reached_limit = true;
                return Ok(self.generated);
            }
            cancellation.check()?;
            match self.step(&unread)? {
                Some(token) => latest = token,
                None => {
                    self.send_text();
                    return Ok(self.generated);
                }
            }
        }
    }

    /// Has the model read the tokens and a guess at what follows, and writes as far as the guess was right.
    /// Returns the last token written, which the model has not read, or `None` at the end of the reply.
    fn step(&mut self, unread: &[LlamaToken]) -> anyhow::Result<Option<LlamaToken>> {
        let guess = self.guess(unread);
        let mut position = self.sequence.tokens().len() + unread.len() - 1;
        self.sequence
            .read(&[unread, &guess].concat(), guess.len() + 1)?;
        let mut guess = guess.into_iter();
        loop {
            let token = self.choose(position)?;
            if self.model.vocab().is_eog(token) {
                return Ok(None);
            }
            self.push(token);
            if guess.next() != Some(token) || self.generated.written_tokens >= self.max_tokens {
                self.sequence.truncate(position + 1);
                return Ok(Some(token));
            }
            position += 1;
        }
    }

    fn guess(&self, unread: &[LlamaToken]) -> Vec<LlamaToken> {
        // These cannot take a wrong guess back.
        if self.model.is_recurrent() || self.model.is_hybrid() {
            return Vec::new();
        }
        let room = unread.len().next_multiple_of(TOKENS_AT_A_TIME) - unread.len();
        lookup::guess(&[self.sequence.tokens(), unread].concat(), room).to_vec()
    }

    fn choose(&mut self, position: usize) -> anyhow::Result<LlamaToken> {
        let logits = self.sequence.logits_after(position);
        let candidate = |(id, &logit)| LlamaTokenData::new(LlamaToken(id), logit, 0.0);
        let mut all: Vec<_> = (0..).zip(logits).map(candidate).collect();
        let likeliest_first =
            |one: &LlamaTokenData, other: &LlamaTokenData| other.logit().total_cmp(&one.logit());
        let last_likely = LIKELY_TOKENS.min(all.len() - 1);
        let mut candidates = all
            .select_nth_unstable_by(last_likely, likeliest_first)
            .0
            .to_vec();
        let wanted = candidates.iter().copied().min_by(likeliest_first);
        if let Some(grammar) = &mut self.grammar {
            candidates = grammar.allowed(&candidates);
            if candidates.is_empty() {
                candidates = grammar.allowed(&all);
            }
        }
        candidates.sort_by(likeliest_first);

        if let Some(sampler) = &mut self.sampler {
            let array =
                LlamaTokenDataArray::new(mem::take(&mut candidates), true).with_sampler(sampler);
            return array
                .selected_token()
                .context("The grammar allows no token.");
        }
        let chosen = candidates.first().context("The grammar allows no token.")?;
        if self.grammar.is_some() {
            let forks = [
                self.fork(chosen, &candidates),
                self.fork(chosen, wanted.as_slice()),
            ];
            self.generated.forks.extend(forks.into_iter().flatten());
        }
        Ok(chosen.id())
    }

    /// The first alternative to a token. One that only cuts the same text elsewhere is none.
    fn fork(&self, chosen: &LlamaTokenData, alternatives: &[LlamaTokenData]) -> Option<Fork> {
        let written = self.pieces.bytes(chosen.id());
        let other = alternatives.iter().find(|other| {
            let bytes = self.pieces.bytes(other.id());
            let is_same_text = bytes.starts_with(written) || written.starts_with(bytes);
            !is_same_text || bytes.is_empty() != written.is_empty()
        })?;
        let share = 1.0 / (1.0 + (chosen.logit() - other.logit()).exp());
        (share >= MIN_FORK_SHARE).then(|| Fork {
            offset: self.text.len(),
            alternative: String::from_utf8_lossy(self.pieces.bytes(other.id())).into(),
            share,
        })
    }

    fn push(&mut self, token: LlamaToken) {
        if let Some(grammar) = &mut self.grammar {
            grammar.accept(token);
        }
        self.text.extend(self.pieces.bytes(token));
        self.generated.written_tokens += 1;
    }

    /// Holds back a character whose last bytes are in a token to come.
    fn send_text(&mut self) {
        let unsent = &self.text[self.sent_bytes..];
        let whole_bytes = match str::from_utf8(unsent) {
            Err(error) if error.error_len().is_none() => error.valid_up_to(),
            _ => unsent.len(),
        };
        if whole_bytes > 0 {
            send(&Event::Text(
                String::from_utf8_lossy(&unsent[..whole_bytes]).into(),
            ));
            self.sent_bytes += whole_bytes;
        }
    }
}
