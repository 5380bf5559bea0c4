//! Guesses the next tokens from the text so far, since a reply mostly copies from the question and the result.
//!
//! Writing one token waits on memory, so the model checks a few guesses in about the time that it writes one.

use llama_cpp_2::token::LlamaToken;

/// A longer match of the latest tokens is no better a sign.
const MAX_MATCHED_TOKENS: usize = 4;

/// Up to `count` tokens that followed the latest ones before. The longest match wins, and then the most recent.
pub fn guess(tokens: &[LlamaToken], count: usize) -> &[LlamaToken] {
    let matched = |end: usize| {
        let pairs = tokens[..end].iter().rev().zip(tokens.iter().rev());
        pairs
            .take(MAX_MATCHED_TOKENS)
            .take_while(|(one, other)| one == other)
            .count()
    };
    let best = (1..tokens.len()).max_by_key(|&end| matched(end));
    match best {
        Some(end) if matched(end) > 0 => &tokens[end..tokens.len().min(end + count)],
        _ => &[],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn guessed(text: &str) -> String {
        let tokens: Vec<_> = text.bytes().map(|byte| LlamaToken(byte.into())).collect();
        guess(&tokens, 3)
            .iter()
            .map(|token| token.0 as u8 as char)
            .collect()
    }

    #[test]
    fn the_longest_match_wins_and_then_the_latest() {
        assert_eq!(guessed("ab123 xb456 ab"), "123");
        assert_eq!(guessed("ab123 ab456 ab"), "456");
        assert_eq!(guessed("abc"), "");
        assert_eq!(guessed(""), "");
    }
}
