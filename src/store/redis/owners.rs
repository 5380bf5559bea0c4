//! Lists the owners, and gives what one has to another. Both scan the keys, a batch at a time.

use super::connection::Connection;
use super::scripts;
use super::wire::Page;
use crate::domain::Owner;
use crate::store::Result;

const FIRST_CURSOR: &str = "0";
const KEYS_PER_BATCH: usize = 2000;

pub async fn names(redis: &Connection) -> Result<Vec<String>> {
    let mut names = Vec::new();
    let mut next_cursor = Some(FIRST_CURSOR.to_owned());
    while let Some(cursor) = next_cursor {
        let page: Page<String> = redis
            .run(&scripts::OWNER_NAMES, (cursor, KEYS_PER_BATCH))
            .await?;
        names.extend(page.items);
        next_cursor = page.next_cursor;
    }
    names.sort();
    names.dedup();
    Ok(names)
}

pub async fn transfer(redis: &Connection, from: &Owner, to: &Owner) -> Result<()> {
    let (from, to) = (from.as_str(), to.as_str());
    while redis
        .run::<bool>(&scripts::TRANSFER_CONVERSATION, (from, to))
        .await?
    {}
    let mut next_cursor = Some(FIRST_CURSOR.to_owned());
    while let Some(cursor) = next_cursor {
        next_cursor = redis
            .run(
                &scripts::TRANSFER_DOCUMENTS,
                (from, to, cursor, KEYS_PER_BATCH),
            )
            .await?;
    }
    Ok(())
}
