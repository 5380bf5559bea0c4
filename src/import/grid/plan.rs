//! Decides which columns a table has, with their names and types.

use std::collections::BTreeMap;

use super::layout::Layout;
use super::names::distinct_names;
use super::outline::Outline;
use super::tally::Tallies;
use super::titles;
use super::typing::{self, ColumnType, FileConventions};
use crate::domain::text::clip;
use crate::domain::{Choices, LoadProblemKind, Remark, RemarkKind};
use crate::import::Result;
use crate::import::cell::is_month;
use crate::import::writer::NewColumn;

/// With its number, the name of a column that holds one level of a hierarchy.
const LEVEL: &str = "niveau";
const MAX_LISTED_NAMES_BYTES: usize = 120;

#[derive(Default)]
pub struct Plan {
    pub columns: Vec<PlannedColumn>,
    pub remarks: Vec<Remark>,
    /// By column name.
    pub units: BTreeMap<String, String>,
}

#[derive(PartialEq)]
pub struct PlannedColumn {
    /// Where its cells are in the rows.
    pub position: usize,
    pub name: String,
    pub column_type: ColumnType,
}

impl PlannedColumn {
    pub fn as_new(&self) -> NewColumn<'_> {
        NewColumn {
            name: &self.name,
            sql_type: self.column_type.sql_type(),
        }
    }
}

impl Plan {
    pub fn new(
        layout: &Layout,
        outline: &Outline,
        tallies: &Tallies,
        choices: &Choices,
        separator: Option<u8>,
    ) -> Result<Self> {
        let tallies = &tallies.columns;
        let conventions = FileConventions::of(tallies, separator);
        let mut wanted_names = layout.names.clone();
        for (level, position) in (1..).zip(outline.levels.clone()) {
            wanted_names.resize(position, String::new());
            wanted_names.push(format!("{LEVEL}_{level}"));
        }
        let names = distinct_names(&wanted_names, tallies.len());
        let mut levels = Remark::new(RemarkKind::Levels, "");
        let mut plan = Self::default();
        let mut renamed = Remark::new(RemarkKind::RenamedColumns, "");
        for (position, (name, tally)) in names.into_iter().zip(tallies).enumerate() {
            let name_in_header = layout.name_in_header(position);
            if name_in_header.is_none() && tally.is_empty() {
                continue;
            }
            if outline.levels.contains(&position) {
                levels.add(layout.first_data_line, &name);
            } else if !layout.header.is_empty() && name_in_header != Some(&name) {
                renamed.add(layout.first_data_line, &name);
            }
            let for_values = choices.for_month_values().filter(|_| is_month(&name));
            let choice = for_values.or(choices.columns.get(&name.to_lowercase()).copied());
            let inference = typing::infer(&name, tally, conventions, choice);
            plan.remarks.extend(inference.remarks);
            if matches!(inference.column_type, ColumnType::Date(_)) {
                let kind = layout.notations.remark_on_dates(position);
                plan.remarks
                    .extend(kind.map(|kind| Remark::new(kind, &name)));
            }
            let unit = inference.unit.map(|unit| unit.symbol().into());
            if let Some(unit) = unit.or_else(|| titles::unit_in_caption(layout, position)) {
                plan.units.insert(name.clone(), unit);
            }
            plan.columns.push(PlannedColumn {
                position,
                name,
                column_type: inference.column_type,
            });
        }
        if plan.columns.is_empty() {
            return Err(LoadProblemKind::Empty.into());
        }
        plan.merge_decimal_comma_remarks();
        plan.remarks.extend(renamed.if_any());
        plan.remarks.extend(levels.if_any());
        Ok(plan)
    }

    /// Gives the currency that the title names to the amounts that have no unit of their own.
    pub fn add_currency_of_title(&mut self, layout: &Layout) {
        let Some((currency, positions)) = titles::currency(layout) else {
            return;
        };
        let mut names = Vec::new();
        for column in &self.columns {
            if positions.contains(&column.position) && !self.units.contains_key(&column.name) {
                self.units.insert(column.name.clone(), currency.clone());
                names.push(column.name.as_str());
            }
        }
        let subject = names.join(", ");
        let remark = Remark::new(
            RemarkKind::TitleUnit,
            &clip(&subject, MAX_LISTED_NAMES_BYTES),
        );
        self.remarks
            .extend(remark.counting(names.len()).quoting(&currency).if_any());
    }

    /// One remark serves for all the columns, since in a French file it is true of most.
    fn merge_decimal_comma_remarks(&mut self) {
        let remarks = self
            .remarks
            .extract_if(.., |remark| remark.kind == RemarkKind::DecimalComma);
        let names: Vec<_> = remarks.map(|remark| remark.subject).collect();
        if !names.is_empty() {
            let names = names.join(", ");
            self.remarks.push(Remark::new(
                RemarkKind::DecimalComma,
                &clip(&names, MAX_LISTED_NAMES_BYTES),
            ));
        }
    }
}
