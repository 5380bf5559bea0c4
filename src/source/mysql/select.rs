//! Runs one checked query, and reads its rows.

use std::time::Duration;

use mysql_async::prelude::Queryable;
use mysql_async::{Conn, Row};
use tokio::time::timeout;

use super::errors::{self, while_preparing, while_running};
use super::values::Type;
use crate::domain::{Column, QueryError, Value};
use crate::source::remote::rows::RowCollector;

/// How long to wait for the end of a result that was cut, which is where its warnings are.
const DRAIN_TIME: Duration = Duration::from_millis(500);

pub async fn run(
    connection: &mut Conn,
    sql: &str,
    rows: &mut RowCollector,
) -> Result<(), QueryError> {
    // The client always allows several statements. Preparing has the server confirm that the text is one.
    let statement = connection.prep(sql).await.map_err(while_preparing)?;
    connection.close(statement).await.map_err(while_running)?;

    // The text protocol is used because it sends every type as the server writes it.
    let mut result = connection.query_iter(sql).await.map_err(while_running)?;
    let types: Vec<_> = result.columns_ref().iter().map(Type::of_column).collect();
    let columns = result.columns_ref().iter().zip(&types);
    let columns = columns.map(|(column, column_type)| Column {
        name: column.name_str().into(),
        sql_type: column_type.name(),
    });
    rows.set_columns(columns.collect());

    loop {
        let row = match result.next().await {
            Ok(Some(row)) => row,
            Ok(None) => break,
            Err(error) if errors::is_too_large(&error) => return rows.truncate(),
            Err(error) => return Err(while_running(error)),
        };
        if rows.push(cells(&row, &types)).await?.is_break() {
            match timeout(DRAIN_TIME, result.drop_result()).await {
                Ok(Ok(())) => break,
                _ => return Ok(()),
            }
        }
    }
    check_warnings(connection).await
}

fn cells(row: &Row, types: &[Type]) -> Vec<Value> {
    let cell = |(index, column_type): (usize, &Type)| match row.as_ref(index) {
        Some(mysql_async::Value::Bytes(bytes)) => column_type.cell(bytes),
        _ => Value::Null,
    };
    types.iter().enumerate().map(cell).collect()
}

/// Where other engines fail, these servers go on with a wrong value, and only leave a warning.
async fn check_warnings(connection: &mut Conn) -> Result<(), QueryError> {
    if connection.get_warnings() == 0 {
        return Ok(());
    }
    let warnings: Vec<Row> = connection
        .query("SHOW WARNINGS LIMIT 1024")
        .await
        .map_err(while_running)?;
    for warning in warnings {
        if let Ok((_level, code, message)) =
            mysql_async::from_row_opt::<(String, u16, Vec<u8>)>(warning)
            && let Some(error) = errors::of_warning(code, &String::from_utf8_lossy(&message))
        {
            return Err(error);
        }
    }
    Ok(())
}
