//! Writes pieces of llama.cpp's notation for grammars.

pub fn quoted(text: &str) -> String {
    let mut literal = String::from('"');
    for letter in text.chars() {
        match letter {
            '"' | '\\' => literal.extend(['\\', letter]),
            _ if letter.is_ascii_control() => literal += &format!("\\x{:02X}", letter as u32),
            _ => literal.push(letter),
        }
    }
    literal + "\""
}

/// The opening of a call to one of these functions, in either case.
pub fn call(names: &[&str]) -> String {
    let openings = names
        .iter()
        .flat_map(|name| [format!("{name}("), format!("{}(", name.to_uppercase())]);
    any_of(&openings.collect::<Vec<_>>())
}

pub fn any_of(texts: &[String]) -> String {
    format!(
        "({})",
        texts
            .iter()
            .map(|text| quoted(text))
            .collect::<Vec<_>>()
            .join(" | ")
    )
}

/// The alternatives whose condition holds.
pub fn those<const N: usize>(alternatives: [(bool, &str); N]) -> Vec<String> {
    alternatives
        .into_iter()
        .filter(|(holds, _)| *holds)
        .map(|(_, rule)| rule.into())
        .collect()
}
