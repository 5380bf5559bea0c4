//! Removes the reasoning that some models write in their text, between think tags. It is never part of the answer.

const OPEN: &str = "<think>";
const CLOSE: &str = "</think>";

pub fn without_thoughts(text: &str) -> String {
    let mut kept = String::new();
    let mut rest = text;
    while let Some((before_close, after_close)) = rest.split_once(CLOSE) {
        match before_close.split_once(OPEN) {
            Some((before_open, _thought)) => kept.push_str(before_open),
            // Some templates put the opening tag in the prompt, so everything up to here was reasoning.
            None => kept.clear(),
        }
        rest = after_close;
    }
    match rest.split_once(OPEN) {
        Some((before_open, _unfinished_thought)) => kept.push_str(before_open),
        None => kept.push_str(rest),
    }
    kept
}

/// The part of a text that can be shown while the model is still writing it.
pub fn showable_draft(text: &str) -> String {
    let text = without_partial_tag(text);
    without_thoughts(text).trim_start().into()
}

/// Holds back an ending that may turn out to be the start of a tag.
fn without_partial_tag(text: &str) -> &str {
    let Some(start) = text.rfind('<') else {
        return text;
    };
    let (before, ending) = text.split_at(start);
    let is_partial_close = CLOSE.starts_with(ending) && ending != CLOSE;
    if OPEN.starts_with(ending) || is_partial_close {
        before
    } else {
        text
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn thoughts_are_dropped_however_they_are_tagged() {
        assert_eq!(
            without_thoughts("a<think>x</think>b<think>y</think>c"),
            "abc"
        );
        assert_eq!(without_thoughts("x</think>b"), "b");
        assert_eq!(without_thoughts("a<think>never closed"), "a");
        assert_eq!(without_thoughts("1 < 2"), "1 < 2");
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn no_draft_shows_a_thought_wherever_the_stream_is_cut(thought in "[XÉ< ]{0,12}", answer in "[a-zé][a-zé ]{0,12}") {
            let text = format!("<think>{thought}</think>\n{answer}");
            for (cut, _) in text.char_indices() {
                prop_assert!(answer.starts_with(&showable_draft(&text[..cut])), "{}", &text[..cut]);
            }
            prop_assert_eq!(showable_draft(&text), answer);
        }
    }
}
