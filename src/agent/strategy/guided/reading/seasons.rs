//! The condition for a season that a question names, or keeps from the previous answer.

use super::carried::Carried;
use super::glossary::is_season;
use super::periods::fields_for;
use super::{Condition, Text};
use crate::language::seasons::Season;
use crate::language::timespan::Timespan;

pub fn read(text: &mut Text, timespan: Option<&Timespan>, carried: &Carried) -> Option<Condition> {
    let mut named = text.words.array_windows().filter_map(|[previous, word]| {
        let season = Season::named(&previous.folded, &word.folded)?;
        Some((word.range.clone(), season))
    });
    let Some((range, season)) = named.next() else {
        return carried
            .months
            .clone()
            .filter(|_| !timespan.is_some_and(Timespan::has_part_of_year));
    };
    // The notes may have a definition of their own, and a column may hold the names of seasons.
    let is_defined = text
        .knowledge
        .vocabulary
        .terms(text.message)
        .into_iter()
        .any(is_season);
    if is_defined || !text.is_free(&range) || named.next().is_some() {
        return None;
    }
    let mut fields = fields_for(text, carried);
    fields.retain(|&field| text.view.column(field).is_date());
    let [first, second, third] = season.months();
    let choices = fields.iter().map(|&field| {
        format!(
            "month({}) IN ({first}, {second}, {third})",
            text.view.field_sql(field)
        )
    });
    let condition = Condition::among(choices.collect(), &fields, true)?;
    text.taken.push(range);
    Some(condition)
}
