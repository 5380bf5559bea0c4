//! A small model writes « 42.4 » or « 33,567,5 » in French, whatever it was shown.

use crate::domain::Answer;

/// After a mark, this many digits could be a group of thousands as well as decimals.
const GROUP_DIGITS: usize = 3;

/// Corrects the figures that were traced to a cell. Each keeps its length, and so its place.
pub fn write_in_french(answer: &mut Answer) {
    for figure in &answer.figures {
        if figure.cell().is_some()
            && let Some(corrected) = in_french(&answer.text[figure.range.clone()])
        {
            answer.text.replace_range(figure.range.clone(), &corrected);
        }
    }
}

fn in_french(number: &str) -> Option<String> {
    if let Some((_, decimals)) = number.split_once('.')
        && decimals.len() != GROUP_DIGITS
        && number.parse::<f64>().is_ok()
    {
        return Some(number.replace('.', ","));
    }
    let (whole, decimals) = number.rsplit_once(',')?;
    if decimals.len() >= GROUP_DIGITS {
        return None;
    }
    Some(format!("{},{decimals}", whole.replace(',', " ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_marks_that_are_plainly_wrong_are_corrected() {
        assert_eq!(in_french("42.4").as_deref(), Some("42,4"));
        assert_eq!(in_french("33,567,5").as_deref(), Some("33 567,5"));
        assert_eq!(in_french("1.234"), None);
        assert_eq!(in_french("1,234"), None);
    }
}
