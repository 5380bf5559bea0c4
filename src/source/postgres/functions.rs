//! The part of the guard that needs the server: only its catalog knows what a function's name stands
//! for today.
//!
//! A function that is not immutable may read files, settings or tables, or run SQL from a string. So
//! it is refused, unless it is listed here. That covers the functions of later versions, of
//! extensions and of users.

use tokio_postgres::Client;
use tokio_postgres::types::{ToSql, Type};

use super::dialect::CATALOG_TYPES;
use super::errors::while_running;
use crate::domain::QueryError;
use crate::source::remote::errors::refused;
use crate::source::remote::guard::{Names, refused_function};

/// Built-in functions that depend on nothing but the clock, chance, the locale or the types of their arguments.
#[rustfmt::skip]
const HARMLESS_FUNCTIONS: &[&str] = &[
    "age", "array_sample", "array_shuffle", "array_to_json", "array_to_string", "bernoulli",
    "clock_timestamp", "concat", "concat_ws", "convert", "convert_from", "convert_to", "date",
    "date_add", "date_part", "date_subtract", "date_trunc", "enum_first", "enum_last", "enum_range",
    "extract", "format", "gen_random_uuid", "generate_series", "json_agg", "json_build_array",
    "json_build_object", "json_object_agg", "json_to_record", "json_to_recordset",
    "json_to_tsvector", "jsonb_agg", "jsonb_build_array", "jsonb_build_object",
    "jsonb_path_exists_tz", "jsonb_path_match_tz", "jsonb_path_query_array_tz",
    "jsonb_path_query_first_tz", "jsonb_path_query_tz", "jsonb_to_record", "jsonb_to_recordset",
    "jsonb_to_tsvector", "length", "make_timestamptz", "money", "now", "numeric", "overlaps",
    "pg_size_pretty", "phraseto_tsquery", "plainto_tsquery", "quote_literal",
    "quote_nullable", "random", "random_normal", "row_to_json", "statement_timestamp", "system",
    "time", "timeofday", "timestamp", "timestamptz", "timetz", "timezone", "to_char", "to_date",
    "to_json", "to_jsonb", "to_number", "to_timestamp", "to_tsquery", "to_tsvector",
    "transaction_timestamp", "ts_headline", "unaccent", "websearch_to_tsquery", "xml",
    "xml_is_well_formed",
];

/// Finds a function or a type that the query may not use. Each row is a name, after `true` for a
/// function or `false` for a type. The parameters are the query's calls, fields and types, and then
/// the harmless functions and the catalog's types.
///
/// A field counts as a call only if a function of that name can take one argument. A function in a
/// procedural language is refused whatever it says of itself, since it can run SQL from a string. A
/// type is refused if it is a row type, an array of one, or unknown.
///
/// Nothing may give a value of one of the catalog's types, not even through a domain. Any number that
/// shares a CASE or a UNION with such a value is turned into a name.
const FIND_REFUSED: &str = "
    WITH RECURSIVE naming AS (
        SELECT oid FROM pg_catalog.pg_type WHERE typname = ANY ($5::name[])
        UNION
        SELECT t.oid FROM pg_catalog.pg_type t JOIN naming ON naming.oid IN (t.typelem, t.typbasetype))
    (SELECT true, p.proname::text
     FROM pg_catalog.pg_proc p
     JOIN pg_catalog.pg_namespace n ON n.oid = p.pronamespace
     JOIN pg_catalog.pg_language l ON l.oid = p.prolang
     WHERE p.proname = ANY (($1 || $2)::name[])
       AND (p.proname = ANY ($1::name[]) OR (p.pronargs > 0 AND p.pronargs - p.pronargdefaults <= 1))
       AND n.nspname = ANY (pg_catalog.current_schemas(true))
       AND NOT (p.provolatile = 'i' AND NOT p.prosecdef AND l.lanname IN ('internal', 'c', 'sql')
                AND p.proname !~ '^pg_' AND p.prorettype NOT IN (TABLE naming))
       AND NOT (p.proname::text = ANY ($4) AND (n.nspname = 'pg_catalog' OR l.lanname IN ('internal', 'c')))
     LIMIT 1)
    UNION ALL
    SELECT false, wanted FROM pg_catalog.unnest($3) AS wanted
    WHERE (SELECT pg_catalog.bool_or(t.typtype = 'c' OR item.typtype IS NOT DISTINCT FROM 'c'
                                     OR t.oid IN (TABLE naming))
           FROM pg_catalog.pg_type t LEFT JOIN pg_catalog.pg_type item ON item.oid = t.typelem
           WHERE t.typname = wanted::name) IS NOT FALSE";

pub async fn check(client: &Client, names: &Names) -> Result<(), QueryError> {
    if *names == Names::default() {
        return Ok(());
    }
    let parameters: [(&(dyn ToSql + Sync), Type); 5] = [
        (&names.calls, Type::TEXT_ARRAY),
        (&names.fields, Type::TEXT_ARRAY),
        (&names.types, Type::TEXT_ARRAY),
        (&HARMLESS_FUNCTIONS, Type::TEXT_ARRAY),
        (&CATALOG_TYPES, Type::TEXT_ARRAY),
    ];
    let rows = client
        .query_typed(FIND_REFUSED, &parameters)
        .await
        .map_err(while_running)?;
    let Some(row) = rows.first() else {
        return Ok(());
    };

    let is_function: bool = row.try_get(0).map_err(while_running)?;
    let name: &str = row.try_get(1).map_err(while_running)?;
    if is_function {
        return Err(refused_function(name));
    }
    // The words are the same whether or not the type exists, since it may be that of a hidden table.
    Err(refused(format!("{name} is not a type to cast to.")))
}
