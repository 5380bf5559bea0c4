//! Where the software steps in, because a model is known to do badly.

use crate::model::Profile;

const MAX_ROWS_FOR_A_WEAK_MODEL: usize = 3;
const MAX_RESULT_BYTES_FOR_A_WEAK_MODEL: usize = 800;

#[derive(Default)]
pub struct Safeguards {
    /// Correct a misspelled value, or a forgotten GROUP BY or DISTINCT, without asking the model.
    pub repairs_queries: bool,
    /// Let the table stand as the answer if the model repeats a query that worked, or writes until
    /// it is cut off. It would not recover.
    pub shows_table_when_stuck: bool,
    /// Let a longer result stand as the answer. From the first rows of many, the model would draw a
    /// false conclusion, with figures that are all in the table.
    pub max_rows_to_describe: Option<usize>,
    /// Send no more of a result than such a model will describe.
    pub max_result_bytes: Option<usize>,
    /// State the result in plain words when the sentence fails its check, instead of asking for another.
    pub states_result: bool,
    /// Drop the answer when every query failed. It is only an apology, and rarely in the right
    /// language.
    pub drops_answer_after_failures: bool,
}

impl Safeguards {
    /// Those that the model needs whatever the strategy.
    pub fn for_model(profile: &Profile) -> Self {
        // Causette's own engine runs on a processor, where each row read or written takes a second.
        if !profile.is_weak && !profile.takes_grammar {
            return Self::default();
        }
        Self {
            max_rows_to_describe: Some(MAX_ROWS_FOR_A_WEAK_MODEL),
            max_result_bytes: Some(MAX_RESULT_BYTES_FOR_A_WEAK_MODEL),
            drops_answer_after_failures: true,
            ..Self::default()
        }
    }
}
