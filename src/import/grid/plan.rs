//! Decides which columns a table has, with their names and types.

use std::collections::BTreeMap;

use super::layout::Layout;
use super::names::distinct_names;
use super::tally::Tallies;
use super::typing::{self, ColumnType, FileConventions};
use crate::domain::text::clip;
use crate::domain::{Choices, LoadProblemKind, Remark, RemarkKind};
use crate::import::Result;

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

impl Plan {
    pub fn new(
        layout: &Layout,
        tallies: &Tallies,
        choices: &Choices,
        separator: Option<u8>,
    ) -> Result<Self> {
        let tallies = &tallies.columns;
        let conventions = FileConventions::of(tallies, separator);
        let names = distinct_names(&layout.names, tallies.len());
        let mut plan = Self::default();
        let mut renamed = Remark::new(RemarkKind::RenamedColumns, "");
        for (position, (name, tally)) in names.into_iter().zip(tallies).enumerate() {
            let name_in_header = layout.name_in_header(position);
            if name_in_header.is_none() && tally.is_empty() {
                continue;
            }
            if !layout.header.is_empty() && name_in_header != Some(&name) {
                renamed.add(layout.first_data_line, &name);
            }
            let choice = choices.columns.get(&name.to_lowercase()).copied();
            let inference = typing::infer(&name, tally, conventions, choice);
            plan.remarks.extend(inference.remarks);
            if let Some(unit) = inference.unit {
                plan.units.insert(name.clone(), unit.symbol().into());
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
        Ok(plan)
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
