//! The titles, the headings and the sentences of a breakdown.

use std::sync::Arc;

use super::changes::Found;
use super::labels::Label;
use crate::agent::references::{fill, reference};
use crate::domain::text::escaped_for_markdown;
use crate::domain::{
    Answer, Basis, Change, ChartKind, GivenQuery, Heading, Language, Notes, Quantity, Role, Step,
    Turn, cell_number,
};
use crate::language::column_names::{in_words, uncapitalised};
use crate::render::Translator;

const PERCENT: f64 = 100.0;
/// The columns of a waterfall's query.
const EFFECT: usize = 1;
const SHARE: usize = 2;
const WEIGHT: usize = 3;
/// A value stands out if its share of the change is this many points above its share of the rows.
const MIN_EXCESS: f64 = 10.0;
const MAX_LISTED: usize = 3;

pub struct Look {
    pub t: Translator,
    /// See [`super::queries::Breakdown::scale`].
    pub scale: f64,
    measure: String,
    periods: [String; 2],
    /// That of the figures themselves.
    heading: Heading,
}

impl Look {
    pub fn of(turn: &Turn, found: &Found) -> Self {
        let t = Translator::for_question(&turn.question);
        let cell = found.change.cell;
        let field = t.fields(&turn.steps[cell.step]).swap_remove(cell.column);
        let is_ratio = found.after.rows.denominator.is_some();
        let is_percentage = matches!(
            field.heading.quantity,
            Quantity::Percent | Quantity::Fraction
        );
        // A growth in percent says nothing of the unit of the figures that it compares.
        let has_same_unit = found.after.fills_cell || (!is_ratio && !is_percentage);
        let mut heading = Heading {
            role: Role::Measure,
            ..Heading::default()
        };
        if has_same_unit {
            heading.unit.clone_from(&field.heading.unit);
            heading.quantity = if is_percentage {
                Quantity::Percent
            } else {
                field.heading.quantity
            };
        }
        Self {
            t,
            scale: if has_same_unit && field.heading.quantity == Quantity::Fraction {
                PERCENT
            } else {
                1.0
            },
            measure: field.name,
            periods: [found.change.before, found.change.after]
                .map(|period| t.calendar_period(period)),
            heading,
        }
    }

    pub fn question(&self, turn: &Turn, change: &Change) -> String {
        self.t.with(
            "why-question",
            [("change", self.t.change(turn, change).into())],
        )
    }

    pub fn label_name(&self, label: &Label, has_namesake: bool, notes: &Notes) -> String {
        let given = notes
            .column(&label.table, &label.column)
            .and_then(|notes| notes.label.as_ref());
        let name = given.map_or_else(
            || in_words(&label.column, None, self.t.language()),
            |given| self.t.wording(given),
        );
        if has_namesake && !label.path.is_empty() {
            return format!("{name} ({})", label.table);
        }
        name
    }

    pub fn totals(&self, sql: String) -> GivenQuery {
        let [before, after] = self.figure_headings();
        GivenQuery {
            title: Some(self.measure.clone()),
            headings: vec![before, after, self.effect_heading("why-change")],
            ..sql.into()
        }
    }

    pub fn waterfall(&self, sql: String, name: String) -> GivenQuery {
        let share = |id| Heading {
            label: Some(self.t.get(id)),
            role: Role::Measure,
            quantity: Quantity::Percent,
            unit: Some("%".into()),
            decimals: Some(0),
            ..Heading::default()
        };
        let arguments = [
            ("measure", self.measure.as_str().into()),
            ("label", uncapitalised(&name).into()),
        ];
        let title = self.t.with("why-title", arguments);
        let label = Heading {
            label: Some(name),
            role: Role::Label,
            ..Heading::default()
        };
        let headings = [
            label,
            self.effect_heading("why-effect"),
            share("why-share"),
            share("why-weight"),
        ];
        GivenQuery {
            chart: Some(ChartKind::Waterfall),
            measure: Some(EFFECT),
            title: Some(title),
            headings: headings.into_iter().chain(self.figure_headings()).collect(),
            ..sql.into()
        }
    }

    fn figure_headings(&self) -> [Heading; 2] {
        self.periods.clone().map(|period| Heading {
            label: Some(period),
            ..self.heading.clone()
        })
    }

    /// A change in a percentage is in points.
    fn effect_heading(&self, id: &str) -> Heading {
        let mut heading = Heading {
            label: Some(self.t.get(id)),
            is_change: true,
            adds_up: true,
            ..self.heading.clone()
        };
        if heading.quantity == Quantity::Percent {
            heading.quantity = Quantity::Other;
            heading.unit = Some(self.t.get("why-points"));
            heading.decimals = Some(2);
        }
        heading
    }
}

/// Gives a breakdown its text: the change, and the values that stand out. Every figure in it is a cell.
pub fn summarise(answer: &mut Answer, steps: &[Arc<Step>], language: Language) {
    let t = Translator(language);
    let cell = |step: usize, column: usize| {
        let unit = steps[step]
            .headings
            .get(column)
            .and_then(|heading| heading.unit.as_deref());
        let unit = unit.map(|unit| format!("\u{a0}{}", escaped_for_markdown(unit)));
        reference(step, column, Some(0)) + &unit.unwrap_or_default()
    };
    let label = |step: usize, column: usize| {
        escaped_for_markdown(
            steps[step]
                .headings
                .get(column)
                .and_then(|heading| heading.label.as_deref())
                .unwrap_or_default(),
        )
    };
    let excess = |step: &usize| {
        let row = steps[*step].table.rows.first()?;
        Some(cell_number(row.get(SHARE)?)? - cell_number(row.get(WEIGHT)?)?)
    };
    let standing_out: Vec<_> = (1..steps.len())
        .filter(|step| excess(step).is_some_and(|excess| excess >= MIN_EXCESS))
        .take(MAX_LISTED)
        .collect();
    let mut template = t.with(
        "why-summary",
        [
            ("before", cell(0, 0).into()),
            ("after", cell(0, 1).into()),
            ("change", cell(0, 2).into()),
            ("first", label(0, 0).into()),
            ("last", label(0, 1).into()),
            ("count", standing_out.len().into()),
        ],
    );
    template += "\n";
    for step in standing_out {
        let arguments = [
            ("label", label(step, 0).into()),
            ("value", cell(step, 0).into()),
            ("effect", cell(step, EFFECT).into()),
            ("share", cell(step, SHARE).into()),
            ("weight", cell(step, WEIGHT).into()),
        ];
        template += &format!("\n- {}", t.with("why-cause", arguments));
    }
    let filled = fill(template.trim_end(), steps, language);
    if !filled.is_broken {
        answer.text = filled.text;
        answer.figures = filled.figures;
        answer.basis = Basis::Data;
    }
}
