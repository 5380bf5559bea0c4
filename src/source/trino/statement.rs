//! The life of one statement: post it, then follow `nextUri` until there is none, or delete that
//! address to cancel it.

use reqwest::Url;

use super::client::{Client, Page};
use crate::domain::QueryError;
use crate::source::remote::cancellations;

/// Dropping a statement before its last page cancels it on the server.
pub struct Statement<'a> {
    client: &'a Client,
    state: State<'a>,
}

enum State<'a> {
    Unsent { sql: &'a str },
    Running { next_page: Url },
    Finished,
}

impl<'a> Statement<'a> {
    pub fn new(client: &'a Client, sql: &'a str) -> Self {
        Self {
            client,
            state: State::Unsent { sql },
        }
    }

    pub async fn next_page(&mut self) -> Result<Option<Page>, QueryError> {
        let page = match &self.state {
            State::Unsent { sql } => self.client.post_statement(sql).await?,
            State::Running { next_page } => self.client.get_page(next_page).await?,
            State::Finished => return Ok(None),
        };
        self.state = match &page.next_uri {
            Some(uri) => State::Running {
                next_page: self.client.same_origin_url(uri)?,
            },
            None => State::Finished,
        };
        match page.error {
            Some(error) => Err(error.into()),
            None => Ok(Some(page)),
        }
    }
}

impl Drop for Statement<'_> {
    fn drop(&mut self) {
        if let State::Running { next_page } = &self.state {
            let client = self.client.clone();
            let url = next_page.clone();
            cancellations::spawn(async move { client.cancel(&url).await });
        }
    }
}
