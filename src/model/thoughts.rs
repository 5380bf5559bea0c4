//! Some models write their reasoning in the text, between think tags. It is never part of the answer.

const OPEN: &str = "<think>";
const CLOSE: &str = "</think>";

pub fn without_thoughts(text: &str) -> String {
    let mut kept = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once(CLOSE) {
        match before.split_once(OPEN) {
            Some((spoken, _)) => kept.push_str(spoken),
            // Some templates put the opening tag in the prompt, so all that came before was thought.
            None => kept.clear(),
        }
        rest = after;
    }
    kept + rest.split_once(OPEN).map_or(rest, |(spoken, _)| spoken)
}

/// The same for a text that is still growing: what may be the start of a tag is held back.
pub fn showable_draft(text: &str) -> String {
    let is_partial_tag = |start: &usize| {
        OPEN.starts_with(&text[*start..]) || CLOSE[..7].starts_with(&text[*start..])
    };
    let end = text.rfind('<').filter(is_partial_tag).unwrap_or(text.len());
    without_thoughts(&text[..end]).trim_start().into()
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
