//! The notes on a table, as the fields of a form.

use super::{ColumnNotes, Notes, TableNotes, Wording};
use crate::domain::Language;
use crate::domain::text::{digest, one_line};

/// This is enough to tell whether one text has changed.
const MARK_DIGITS: usize = 10;

/// The name of each variant, in snake case, is that of its field.
#[derive(Clone, Copy, Debug, PartialEq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum TableField {
    Description,
    HeaderRow,
    KeepTotals,
    OneRowPerMonth,
    KeepBlankLabels,
    KeepSideBySide,
    KeepApart,
    KeepRenamedColumns,
    /// This one is about a row.
    KeepRow,
    /// This one and those below are about a column.
    About,
    Unit,
    MergeSpellings,
    ReadAs,
}

impl TableField {
    pub fn is_about_whole_table(self) -> bool {
        !matches!(
            self,
            Self::KeepRow | Self::About | Self::Unit | Self::MergeSpellings | Self::ReadAs
        )
    }

    /// Its text in the form. `item` is the name of its column or the text of its row.
    pub fn read(self, notes: &Notes, table: &str, item: &str, language: Language) -> String {
        let no_table = TableNotes::default();
        let no_column = ColumnNotes::default();
        let of_table = notes.table(table).unwrap_or(&no_table);
        let of_column = notes.column(table, item).unwrap_or(&no_column);
        let text = |wording: &Option<Wording>| {
            wording
                .as_ref()
                .map(|wording| one_line(wording.text(language)))
        };
        let value = match self {
            Self::Description => text(&of_table.description),
            Self::HeaderRow => of_table.header_row.map(|row| row.to_string()),
            Self::KeepTotals => of_table.keep_totals.map(|is_kept| is_kept.to_string()),
            Self::OneRowPerMonth => Some(of_table.one_row_per_month.to_string()),
            Self::KeepBlankLabels => Some(of_table.keep_blank_labels.to_string()),
            Self::KeepSideBySide => Some(of_table.keep_side_by_side.to_string()),
            Self::KeepApart => Some(of_table.keep_apart.to_string()),
            Self::KeepRenamedColumns => Some(of_table.keep_renamed_columns.to_string()),
            Self::KeepRow => of_table.keep_rows.get(item).map(bool::to_string),
            Self::About => text(&of_column.description),
            Self::Unit => of_column.unit.as_deref().map(one_line),
            Self::MergeSpellings => Some(of_column.merge_spellings.to_string()),
            Self::ReadAs => of_column.read_as.map(|choice| <&str>::from(choice).into()),
        };
        value.unwrap_or_default()
    }

    pub fn write(self, notes: &mut Notes, table: &str, item: &str, value: &str) {
        let is_on = value == "true";
        match self {
            Self::Description => notes.table_mut(table).description = Wording::typed(value),
            Self::HeaderRow => notes.table_mut(table).header_row = value.parse().ok(),
            Self::KeepTotals => notes.table_mut(table).keep_totals = value.parse().ok(),
            Self::OneRowPerMonth => notes.table_mut(table).one_row_per_month = is_on,
            Self::KeepBlankLabels => notes.table_mut(table).keep_blank_labels = is_on,
            Self::KeepSideBySide => notes.table_mut(table).keep_side_by_side = is_on,
            Self::KeepApart => notes.table_mut(table).keep_apart = is_on,
            Self::KeepRenamedColumns => notes.table_mut(table).keep_renamed_columns = is_on,
            Self::KeepRow => {
                let rows = &mut notes.table_mut(table).keep_rows;
                match value.parse() {
                    Ok(is_kept) => rows.insert(item.into(), is_kept),
                    Err(_) => rows.remove(item),
                };
            }
            Self::About => notes.column_mut(table, item).description = Wording::typed(value),
            Self::Unit => {
                let unit = Some(value.trim()).filter(|unit| !unit.is_empty());
                notes.column_mut(table, item).unit = unit.map(String::from);
            }
            Self::MergeSpellings => notes.column_mut(table, item).merge_spellings = is_on,
            Self::ReadAs => notes.column_mut(table, item).read_as = value.parse().ok(),
        }
    }
}

/// Stands for the text that a field had when its form was shown. The form sends it back, which tells the fields that
/// the person changed from those that someone else did.
pub fn seen_mark(text: &str) -> String {
    let text = text.trim().replace("\r\n", "\n");
    if text.is_empty() {
        return text;
    }
    digest(&text)[..MARK_DIGITS].into()
}
