//! Ranks worked examples by how much their questions resemble a message.
//!
//! The measure is the cosine between two sets of stems, in which rare stems weigh more. Unlike
//! BM25, it always runs from 0 to 1, so one threshold suits every set of examples.

use std::collections::HashMap;

use crate::language::stemming::Stems;

/// An example that is less similar is not worth showing.
const MIN_SIMILARITY: f64 = 0.2;

/// The positions of at most `count` of the questions, the most similar last.
pub fn most_similar(questions: &[&Stems], message: &Stems, count: usize) -> Vec<usize> {
    let mut frequencies: HashMap<&String, usize> = HashMap::new();
    for stem in questions.iter().copied().flatten() {
        *frequencies.entry(stem).or_default() += 1;
    }
    // A stem's weight is its inverse document frequency.
    let squared_weight = |stem: &String| {
        let frequency = frequencies.get(stem).unwrap_or(&0);
        (1.0 + questions.len() as f64 / (1 + frequency) as f64)
            .ln()
            .powi(2)
    };
    let norm = |stems: &Stems| stems.iter().map(squared_weight).sum::<f64>().sqrt();

    let message_norm = norm(message);
    let mut scored = Vec::new();
    for (position, question) in questions.iter().enumerate() {
        let dot_product: f64 = question.intersection(message).map(squared_weight).sum();
        // Not a number if either set is empty, which then fails the threshold.
        let cosine = dot_product / (norm(question) * message_norm);
        if cosine >= MIN_SIMILARITY {
            scored.push((cosine, position));
        }
    }
    scored.sort_by(|(one, _), (other, _)| one.total_cmp(other));
    let best = &scored[scored.len().saturating_sub(count)..];
    best.iter().map(|&(_, position)| position).collect()
}
