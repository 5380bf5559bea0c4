//! Ranks worked examples by how much their questions resemble a message.
//!
//! The measure is the cosine between two sets of stems, in which rare stems weigh more. Unlike
//! BM25, it always runs from 0 to 1, so one threshold suits every set of examples.

use crate::domain::Example;
use crate::language::stemming::Stems;

/// An example that is less similar is not worth showing.
const MIN_SIMILARITY: f64 = 0.2;

/// At most `count` examples, the most similar last. Each is given with the stems of its question.
pub fn most_similar<'a>(
    examples: &'a [(Example, Stems)],
    message: &Stems,
    count: usize,
) -> Vec<&'a Example> {
    let mut scored = Vec::new();
    for (example, question) in examples {
        let similarity = cosine(question, message, examples);
        if similarity >= MIN_SIMILARITY {
            scored.push((similarity, example));
        }
    }
    scored.sort_by(|(one, _), (other, _)| one.total_cmp(other));
    let best = &scored[scored.len().saturating_sub(count)..];
    best.iter().map(|&(_, example)| example).collect()
}

/// Not a number if either set is empty, which then fails the threshold.
fn cosine(one: &Stems, other: &Stems, examples: &[(Example, Stems)]) -> f64 {
    let squared_weight = |stem: &String| weight(stem, examples).powi(2);
    let norm = |stems: &Stems| stems.iter().map(squared_weight).sum::<f64>().sqrt();
    let dot_product: f64 = one.intersection(other).map(squared_weight).sum();
    dot_product / (norm(one) * norm(other))
}

/// The inverse document frequency of a stem.
fn weight(stem: &str, examples: &[(Example, Stems)]) -> f64 {
    let frequency = examples
        .iter()
        .filter(|(_, question)| question.contains(stem))
        .count();
    (1.0 + examples.len() as f64 / (1 + frequency) as f64).ln()
}
