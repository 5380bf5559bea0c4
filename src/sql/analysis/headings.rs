//! Gives a column of a result its title, its unit, and its place in the line that says what was computed.

use super::meaning::{Form, Meaning};
use crate::domain::{Computation, Function, Grain, Heading, Notes, Role, Wording};

pub fn heading(meaning: &Meaning, has_alias: bool, notes: &Notes) -> Heading {
    let mut heading = Heading {
        unit: meaning.stated_unit.clone(),
        role: meaning.role,
        computation: computation(meaning),
        ..Heading::default()
    };
    heading
        .unit
        .take_if(|_| !matches!(meaning.role, Role::Measure));
    // An alias is already a title.
    if has_alias {
        return heading;
    }
    heading.function = match (meaning.form, meaning.role, &meaning.aggregates[..]) {
        (Form::Unchanged, _, []) => None,
        (Form::Unchanged, _, [function]) => Some(*function),
        (Form::DatePart { .. }, Role::Period(Grain::Year), []) => Some(Function::Year),
        (Form::DatePart { .. }, Role::Period(Grain::Quarter), []) => Some(Function::Quarter),
        (Form::DatePart { .. }, Role::Period(Grain::Month), []) => Some(Function::Month),
        (Form::DatePart { .. }, Role::Period(Grain::Day), []) => Some(Function::Day),
        _ => return heading,
    };
    if let [source] = &meaning.sources[..] {
        let column_notes = notes.column(&source.table, &source.column.name);
        let label = column_notes.and_then(|notes| notes.label.clone());
        let name = Wording::Plain(source.column.name.clone());
        heading.subject = label.or(heading.function.map(|_| name));
    }
    heading
}

fn computation(meaning: &Meaning) -> Option<Computation> {
    if !meaning.group_keys.is_empty() {
        return Some(Computation::Group);
    }
    let columns = meaning.source_names();
    match (meaning.form, &meaning.aggregates[..]) {
        (Form::Unchanged | Form::Product, [function]) if !meaning.compares_rows => {
            Some(Computation::Aggregate {
                function: *function,
                columns,
                is_distinct: meaning.is_distinct_count,
            })
        }
        _ if meaning.role == Role::Measure && meaning.stored().is_none() => {
            Some(Computation::Formula { columns })
        }
        _ => None,
    }
}
