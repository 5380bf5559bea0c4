//! A column of the data, with its table.

use crate::domain::Column;

#[derive(Clone, Debug, PartialEq)]
pub struct StoredColumn {
    /// A [`crate::domain::TableSchema::name`].
    pub table: String,
    pub column: Column,
}
