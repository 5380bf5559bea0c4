//! Lists the owners, and gives what one has to another.

use anyhow::Result;
use rusqlite::Connection;

use crate::domain::Owner;

pub fn names(connection: &Connection) -> Result<Vec<String>> {
    let mut select = connection.prepare(
        "SELECT substr(owner, length('user:') + 1)
         FROM (SELECT owner FROM conversations WHERE owner GLOB 'user:*'
               UNION SELECT owner FROM documents WHERE owner GLOB 'user:*')",
    )?;
    let names = select.query_map([], |row| row.get(0))?;
    Ok(names.collect::<rusqlite::Result<_>>()?)
}

pub fn transfer(connection: &Connection, from: &Owner, to: &Owner) -> Result<()> {
    let owners = [to.as_str(), from.as_str()];
    // Ids are random, so none is taken. If one were, its conversation would stay where it is.
    connection.execute(
        "UPDATE OR IGNORE conversations SET owner = ? WHERE owner = ?",
        owners,
    )?;
    connection.execute("UPDATE documents SET owner = ? WHERE owner = ?", owners)?;
    Ok(())
}
