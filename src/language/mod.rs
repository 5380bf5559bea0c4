//! French and English: their words, and the numbers, dates and periods in a text. Nothing here
//! does I/O.

pub mod calendar;
pub mod column_names;
pub mod detection;
pub mod durations;
pub mod fiscal;
pub mod intent;
pub mod lexicon;
pub mod mentions;
pub mod numbers;
pub mod outline;
pub mod period_names;
pub mod periods;
pub mod seasons;
pub mod spelling;
pub mod stemming;
pub mod timespan;
pub mod units;
pub mod when;
