//! The conditions that a follow-up starts from: those in the line of filters under the previous answer.

use super::sql::{day_of, holds_years, membership};
use super::{Condition, Reading, Text, Threshold};
use crate::agent::context::knowledge::Knowledge;
use crate::agent::view::{Extreme, Field, View};
use crate::domain::text::Word;
use crate::domain::{
    Comparison, Computation, DatePart, Filter, Function, Grain, Operator, Step, Turn,
};
use crate::language::lexicon::WordList;
use crate::language::spelling::key;
use crate::language::stemming::{stem, stems};
use crate::language::when::{When, iso_day};

#[derive(Default)]
pub struct Carried {
    /// The columns that the previous period was on.
    pub dates: Vec<Field>,
    /// That period, if it was one year, quarter, month or day.
    pub when: Option<When>,
    /// Any other period, such as a range.
    pub other_period: Option<Condition>,
    /// Several months of any year, such as a season.
    pub months: Option<Condition>,
    /// The column whose maximum or minimum was the whole result.
    pub extreme: Option<Extreme>,
    /// The tests that kept some groups.
    pub on_groups: Vec<Threshold>,
    others: Vec<(Vec<Field>, Comparison)>,
    /// What the previous answer named as its result, which « lui » may stand for.
    winner: Option<Condition>,
}

impl Carried {
    pub fn from(knowledge: &Knowledge, view: &View, previous: Option<&Turn>) -> Self {
        let mut carried = Self::default();
        let Some((turn, (_, step))) = previous.and_then(|turn| Some((turn, turn.main_step()?)))
        else {
            return carried;
        };
        let mut on_dates = Vec::new();
        for filter in flattened(step.filters.as_deref().unwrap_or_default()) {
            let Some(filter) = knowledge.disclosure.carried_filter(turn, step, filter) else {
                continue;
            };
            match filter {
                Filter::OnAggregate(_, comparison) => carried.on_groups.push(Threshold {
                    tests: test(&comparison, &comparison.values).into_iter().collect(),
                    is_certain: false,
                    is_on_count: false,
                }),
                Filter::Comparison(comparison) => {
                    let fields = fields(knowledge, view, step, &comparison);
                    let is_period =
                        |&field: &Field| view.column(field).is_date() || holds_years(view, field);
                    if fields.iter().any(is_period) && !comparison.values.is_empty() {
                        carried.dates = fields;
                        on_dates.push(comparison);
                    } else if !fields.is_empty() {
                        carried.others.push((fields, comparison));
                    }
                }
                _ => {}
            }
        }
        carried
            .on_groups
            .retain(|threshold| !threshold.tests.is_empty());
        let (months, others): (Vec<_>, Vec<_>) = on_dates.into_iter().partition(is_list_of_months);
        carried.months = carried.on_dates(view, &months);
        carried.read_period(view, &others);
        carried.extreme = extreme(view, step);
        carried.winner = winner(knowledge, view, turn, step);
        carried
    }

    fn read_period(&mut self, view: &View, comparisons: &[Comparison]) {
        let parts: Option<Vec<When>> = comparisons.iter().map(period).collect();
        if let Some(parts) = parts {
            self.when = parts.into_iter().reduce(When::with);
        } else {
            self.other_period = self.on_dates(view, comparisons);
        }
    }

    /// The condition that all of them hold.
    fn on_dates(&self, view: &View, comparisons: &[Comparison]) -> Option<Condition> {
        let all = |&field: &Field| {
            let each: Option<Vec<_>> = comparisons
                .iter()
                .map(|comparison| sql(view, field, comparison))
                .collect();
            Some(each?.join(" AND ")).filter(|sql| !sql.is_empty())
        };
        Condition::among(
            self.dates.iter().filter_map(all).collect(),
            &self.dates,
            true,
        )
    }

    /// Adds the conditions that the message does not replace. Those of the period are left to `periods`.
    pub fn add_to(self, reading: &mut Reading, text: &Text) {
        let view = text.view;
        let named = std::mem::take(&mut reading.conditions);
        let has_new_number = !reading.thresholds.is_empty();
        let has_unplaced_name = named
            .iter()
            .any(|new| new.fields.is_empty() && new.choices.len() > 1 && new.is_certain);
        let mut replaced = Vec::new();
        for (fields, comparison) in &self.others {
            let is_text = view.column(fields[0]).is_text() && !view.has_numbers_as_text(fields[0]);
            if !is_text && let Some(moved) = with_new_threshold(reading, text, fields) {
                reading.conditions.push(moved);
                continue;
            }
            let on_same_column = named
                .iter()
                .position(|new| new.fields.iter().any(|field| fields.contains(field)));
            if let Some(position) = on_same_column.filter(|&position| named[position].is_certain) {
                replaced.push((position, fields[0], comparison));
                continue;
            }
            // Only the model can tell whether a word that matched nothing stands for another value of this column.
            let may_be_replaced = match is_text {
                true => {
                    on_same_column.is_some()
                        || has_unplaced_name
                        || (named.is_empty() && names_another_value(text))
                }
                false => has_new_number,
            };
            let choices = fields
                .iter()
                .filter_map(|&field| sql(view, field, comparison))
                .collect();
            reading
                .conditions
                .extend(Condition::among(choices, fields, !may_be_replaced));
            if may_be_replaced && let Some(last) = reading.conditions.last_mut() {
                last.hint = None;
                if is_text && on_same_column.is_none() && !has_unplaced_name {
                    last.choices.extend(other_values(text, fields[0]));
                    last.is_certain = true;
                }
            }
        }
        for (position, mut new) in named.into_iter().enumerate() {
            if let Some((_, field, earlier)) =
                replaced.iter().find(|replaced| replaced.0 == position)
            {
                new = on_earlier_column(text, new, *field, earlier);
            }
            reading
                .conditions
                .retain(|kept| kept.choices != new.choices);
            reading.conditions.push(new);
        }
        if text.has(WordList::ObjectPronoun)
            && !reading.conditions.iter().any(|kept| {
                self.winner
                    .as_ref()
                    .is_some_and(|winner| winner.fields == kept.fields)
            })
        {
            reading.conditions.extend(self.winner);
        }
    }
}

/// Whether a message is such as « Et pour les particuliers ? », with a word that matched no value.
fn names_another_value(text: &Text) -> bool {
    text.words
        .first()
        .is_some_and(|word| WordList::And.contains(&word.folded))
        && text.unknown_words() == 1
}

/// In « et moins de 5 ? », the number is for the column that the earlier one was on.
fn with_new_threshold(reading: &mut Reading, text: &Text, fields: &[Field]) -> Option<Condition> {
    let own_words = stems(&text.view.column(fields[0]).name);
    let is_other_column = |word: &Word| {
        text.knowledge.vocabulary.knows(&word.folded) && !own_words.contains(&stem(&word.folded))
    };
    if reading.thresholds.len() != 1 || text.words.iter().any(is_other_column) {
        return None;
    }
    let name = text.view.field_sql(fields[0]);
    let tests = reading.thresholds.pop()?.tests;
    let mut condition = Condition::among(
        tests.iter().map(|test| format!("{name} {test}")).collect(),
        fields,
        true,
    )?;
    condition.hint = None;
    Some(condition)
}

fn other_values(text: &Text, field: Field) -> Vec<String> {
    let (view, knowledge) = (text.view, text.knowledge);
    let values = knowledge.disclosure.few_values(
        &knowledge.values,
        view.table(field.part),
        view.column(field),
    );
    values
        .into_iter()
        .map(|value| membership(view, field, &[value.into()], false))
        .collect()
}

/// A new value goes on the column of the one that it replaces. After « ajoute », both stay.
fn on_earlier_column(
    text: &Text,
    mut new: Condition,
    field: Field,
    earlier: &Comparison,
) -> Condition {
    let name = text.view.field_sql(field);
    if new.choices.iter().any(|choice| choice.starts_with(&name)) {
        new.choices.retain(|choice| choice.starts_with(&name));
    }
    if text.has(WordList::Adding) && earlier.operator == Operator::Is {
        let mut values = earlier.values.clone();
        let mentions = text
            .knowledge
            .values
            .exact_mentions(text.message)
            .into_iter();
        values.extend(
            mentions
                .filter(|found| found.stored.column == earlier.column)
                .map(|found| found.stored.value),
        );
        if values.len() > earlier.values.len() {
            new.choices = vec![membership(text.view, field, &values, false)];
        }
    }
    new.hint = new.choices.first().cloned();
    new.is_evident = false;
    new
}

fn is_list_of_months(comparison: &Comparison) -> bool {
    comparison.part == Some(DatePart::Month)
        && comparison.operator == Operator::Is
        && comparison.values.len() > 1
}

fn extreme(view: &View, step: &Step) -> Option<Extreme> {
    let [heading] = &step.headings[..] else {
        return None;
    };
    let Some(Computation::Aggregate {
        function: function @ (Function::Max | Function::Min),
        columns,
        ..
    }) = &heading.computation
    else {
        return None;
    };
    let mut fields = view
        .fields()
        .filter(|&field| *columns == [view.column(field).name.as_str()]);
    let field = fields.next().filter(|_| fields.next().is_none())?;
    Some(Extreme {
        field,
        is_maximum: *function == Function::Max,
    })
}

fn flattened(filters: &[Filter]) -> Vec<&Filter> {
    let inner = |filter| match filter {
        &Filter::AllOf(ref inner) | &Filter::Part(ref inner) => flattened(inner),
        other => vec![other],
    };
    filters.iter().flat_map(inner).collect()
}

/// A filter names a column without its table.
fn fields(knowledge: &Knowledge, view: &View, step: &Step, comparison: &Comparison) -> Vec<Field> {
    let mut fields: Vec<_> = view
        .fields()
        .filter(|&field| {
            view.column(field)
                .name
                .eq_ignore_ascii_case(&comparison.column)
        })
        .collect();
    let mut narrow = |keeps: &dyn Fn(Field) -> bool| {
        if fields.iter().any(|&field| keeps(field)) {
            fields.retain(|&field| keeps(field));
        }
    };
    narrow(&|field| step.sql.contains(&view.parts[field.part].name));
    narrow(&|field| {
        step.sql
            .split("WHERE")
            .skip(1)
            .any(|conditions| conditions.contains(&view.field_sql(field)))
    });
    if let Some(value) = comparison
        .values
        .first()
        .filter(|_| !knowledge.disclosure.hides_values())
    {
        let stored = knowledge.values.with_key(&key(value));
        narrow(&|field| {
            stored
                .iter()
                .any(|stored| stored.table == view.table(field.part).name)
        });
    }
    fields
}

fn period(comparison: &Comparison) -> Option<When> {
    let ([value], Operator::Is) = (&comparison.values[..], comparison.operator) else {
        return None;
    };
    if let Some(day) = iso_day(value) {
        return Some(When::around(day, Grain::Day));
    }
    match (comparison.part, value.parse::<i8>()) {
        (Some(DatePart::Month), Ok(month @ 1..=12)) => Some(When::month(month)),
        (Some(DatePart::Quarter), Ok(quarter @ 1..=4)) => Some(When::quarter(quarter)),
        _ => When::in_label(value),
    }
}

fn sql(view: &View, field: Field, comparison: &Comparison) -> Option<String> {
    let (subject, literals): (_, Option<Vec<_>>) = match comparison.part {
        Some(part) => {
            let numbers = comparison
                .values
                .iter()
                .map(|value| Some(value.parse::<i16>().ok()?.to_string()));
            (
                format!("{}({})", <&str>::from(part), view.field_sql(field)),
                numbers.collect(),
            )
        }
        None => (
            day_of(view, field),
            Some(
                comparison
                    .values
                    .iter()
                    .map(|value| view.literal(field, value))
                    .collect(),
            ),
        ),
    };
    Some(format!("{subject} {}", test(comparison, &literals?)?))
}

/// All of a comparison but its subject.
fn test(comparison: &Comparison, literals: &[String]) -> Option<String> {
    let symbol = comparison.operator.symbol();
    Some(match (comparison.operator, literals) {
        (Operator::IsMissing | Operator::IsPresent, _) => symbol.into(),
        (Operator::Between, [first, last]) => format!("BETWEEN {first} AND {last}"),
        (_, [only]) => format!("{symbol} {only}"),
        (Operator::Is, [_, ..]) => format!("IN ({})", literals.join(", ")),
        (Operator::IsNot, [_, ..]) => format!("NOT IN ({})", literals.join(", ")),
        _ => return None,
    })
}

/// The one stored value that the answer to a ranking names, beside those of its filters.
fn winner(knowledge: &Knowledge, view: &View, turn: &Turn, step: &Step) -> Option<Condition> {
    if knowledge.disclosure.hides_values() || !step.sql.trim_end().ends_with("LIMIT 1") {
        return None;
    }
    let named = knowledge.values.exact_mentions(&turn.answer.as_written);
    let mut candidates = named
        .iter()
        .flat_map(|found| knowledge.values.with_key(&key(&found.stored.value)));
    let (field, stored) = candidates.find_map(|stored| {
        let field = *view.fields_named(&stored.table, &stored.column).first()?;
        let is_name = view.is_one_table() || view.labels(field.part).last() == Some(&field);
        let is_result = step.sql.contains(&stored.table)
            && step.sql.contains(&stored.column)
            && !step.sql.contains(&stored.value);
        (is_name && is_result).then_some((field, stored))
    })?;
    let sql = membership(view, field, std::slice::from_ref(&stored.value), false);
    Some(Condition::only(sql, Some(field), false))
}
