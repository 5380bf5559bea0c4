//! The words of Databricks SQL.

/// They compute on their arguments alone, or on the clock. Others run Java, read secrets or files, call a model or
/// another server, or have been written by someone and may read hidden tables.
#[rustfmt::skip]
pub const ALLOWED_FUNCTIONS: &[&str] = &[
    "abs", "acos", "add_months", "aggregate", "any", "any_value", "approx_count_distinct", "approx_percentile",
    "approx_top_k", "array", "array_agg", "array_append", "array_compact", "array_contains", "array_distinct",
    "array_except", "array_intersect", "array_join", "array_max", "array_min", "array_position", "array_remove",
    "array_size", "array_sort", "array_union", "arrays_overlap", "arrays_zip", "ascii", "asin", "atan", "atan2",
    "avg", "base64", "bigint", "bin", "bit_and", "bit_count", "bit_length", "bit_or", "bit_xor", "bool_and",
    "bool_or", "boolean", "bround", "btrim", "cardinality", "cast", "cbrt", "ceil", "ceiling", "char", "char_length",
    "character_length", "charindex", "chr", "coalesce", "collate", "collect_list", "collect_set", "concat",
    "concat_ws", "contains", "conv", "convert_timezone", "corr", "cos", "cot", "count", "count_if", "covar_pop",
    "covar_samp", "crc32", "cume_dist", "curdate", "current_date", "current_timestamp", "current_timezone", "date",
    "date_add", "date_diff", "date_format", "date_from_unix_date", "date_part", "date_sub", "date_trunc", "dateadd",
    "datediff", "datepart", "day", "dayname", "dayofmonth", "dayofweek", "dayofyear", "decimal", "decode", "degrees",
    "dense_rank", "double", "element_at", "elt", "endswith", "equal_null", "every", "exp", "explode", "explode_outer",
    "extract", "filter", "find_in_set", "first", "first_value", "flatten", "float", "floor", "forall",
    "format_number", "format_string", "from_json", "from_unixtime", "from_utc_timestamp", "get", "get_json_object",
    "getdate", "greatest", "grouping", "grouping_id", "hash", "hex", "hour", "if", "iff", "ifnull", "initcap",
    "inline", "instr", "int", "isnan", "isnotnull", "isnull", "json_array_length", "json_object_keys", "json_tuple",
    "kurtosis", "lag", "last", "last_day", "last_value", "lcase", "lead", "least", "left", "len", "length",
    "levenshtein", "listagg", "ln", "localtimestamp", "locate", "log", "log10", "log1p", "log2", "lower", "lpad",
    "ltrim", "make_date", "make_dt_interval", "make_interval", "make_timestamp", "make_timestamp_ntz",
    "make_ym_interval", "map", "map_contains_key", "map_entries", "map_from_arrays", "map_from_entries", "map_keys",
    "map_values", "max", "max_by", "md5", "mean", "median", "min", "min_by", "minute", "mod", "mode",
    "monotonically_increasing_id", "month", "monthname", "months_between", "named_struct", "nanvl", "negative",
    "next_day", "now", "nth_value", "ntile", "nullif", "nullifzero", "nvl", "nvl2", "octet_length", "overlay",
    "parse_json", "parse_url", "percent_rank", "percentile", "percentile_approx", "percentile_cont",
    "percentile_disc", "pi", "pmod", "posexplode", "posexplode_outer", "position", "pow", "power", "printf",
    "quarter", "radians", "rand", "random", "range", "rank", "reduce", "regexp_count", "regexp_extract",
    "regexp_extract_all", "regexp_instr", "regexp_like", "regexp_replace", "regexp_substr", "regr_count",
    "regr_intercept", "regr_r2", "regr_slope", "repeat", "replace", "reverse", "right", "rint", "round", "row_number",
    "rpad", "rtrim", "second", "sequence", "sha1", "sha2", "sign", "signum", "sin", "size", "skewness", "slice",
    "sort_array", "soundex", "space", "split", "split_part", "sqrt", "stack", "startswith", "std", "stddev",
    "stddev_pop", "stddev_samp", "string", "string_agg", "struct", "substr", "substring", "substring_index", "sum",
    "tan", "timediff", "timestamp", "timestamp_micros", "timestamp_millis", "timestamp_seconds", "timestampadd",
    "timestampdiff", "to_char", "to_date", "to_json", "to_number", "to_timestamp", "to_timestamp_ntz",
    "to_unix_timestamp", "to_utc_timestamp", "to_varchar", "transform", "translate", "trim", "trunc", "try_add",
    "try_avg", "try_cast", "try_divide", "try_element_at", "try_mod", "try_multiply", "try_subtract", "try_sum",
    "try_to_date", "try_to_number", "try_to_timestamp", "try_variant_get", "typeof", "ucase", "unbase64", "unhex",
    "unix_date", "unix_micros", "unix_millis", "unix_seconds", "unix_timestamp", "upper", "var_pop", "var_samp",
    "variance", "variant_get", "weekday", "weekofyear", "width_bucket", "window", "year", "zeroifnull", "zip_with",
];

/// The words that are reserved in its ANSI mode, or that it would not take as the alias of a table.
#[rustfmt::skip]
pub const RESERVED_WORDS: &[&str] = &[
    "all", "and", "anti", "any", "as", "authorization", "both", "by", "case", "cast", "check", "collate", "collation",
    "column", "constraint", "create", "cross", "current_date", "current_time", "current_timestamp", "current_user",
    "default", "distinct", "else", "end", "escape", "except", "execute", "false", "fetch", "filter", "for", "foreign",
    "from", "full", "grant", "group", "having", "in", "inner", "intersect", "interval", "into", "is", "join",
    "lateral", "leading", "left", "like", "limit", "minus", "natural", "not", "null", "offset", "on", "only", "or",
    "order", "outer", "overlaps", "pivot", "primary", "qualify", "recursive", "references", "right", "select", "semi",
    "session_user", "some", "table", "tablesample", "then", "time", "to", "trailing", "true", "union", "unique",
    "unknown", "unpivot", "user", "using", "values", "when", "where", "window", "with", "within",
];
