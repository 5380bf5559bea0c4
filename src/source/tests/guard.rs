//! What the guard of live databases lets through, and what it refuses.

use crate::domain::{Column, ColumnSchema, QueryErrorKind};
use crate::source::remote::guard::{Guard, GuardRules};
use crate::source::remote::tables::{Catalog, ReadCost, RemoteTable};
use crate::source::{databricks, mysql, postgres, trino};
use crate::sql::Dialect;

pub static POSTGRES: &GuardRules = &postgres::DRIVER.guard_rules;
pub static TRINO: &GuardRules = &trino::DRIVER.guard_rules;
pub static MYSQL: &GuardRules = &mysql::DRIVER.guard_rules;
pub static DATABRICKS: &GuardRules = &databricks::DRIVER.guard_rules;

fn table(schema: &str, name: &str, column: &str) -> RemoteTable {
    let mut table = RemoteTable::new(schema, name, Some("public"), ReadCost::Stored);
    table.description.columns.push(ColumnSchema {
        column: Column {
            name: column.into(),
            sql_type: "INTEGER".into(),
        },
        ..ColumnSchema::default()
    });
    table
}

pub fn guard(rules: &'static GuardRules) -> Guard {
    let catalog = Catalog {
        name: "db".into(),
        tables: vec![
            table("public", "t", "a"),
            table("public", "Album", "Year"),
            table("rh", "postes", "user"),
        ],
        warnings: Vec::new(),
    };
    Guard::new(rules, &catalog)
}

fn assert_allowed(rules: &'static GuardRules, queries: &[&str]) {
    for sql in queries {
        guard(rules)
            .check(sql)
            .unwrap_or_else(|error| panic!("{}: {sql}: {error}", rules.dialect.name));
    }
}

fn assert_refused(rules: &'static GuardRules, queries: &[&str]) {
    for sql in queries {
        let error = guard(rules).check(sql).expect_err(sql);
        assert_eq!(
            error.kind,
            QueryErrorKind::Refused,
            "{}: {sql}: {error}",
            rules.dialect.name
        );
    }
}

#[test]
fn reads_pass() {
    let reads = [
        "SELECT 'drop table x; --', \"into\" FROM t; -- delete",
        "(SELECT * FROM T) UNION ALL SELECT * FROM public.t JOIN db.rh.postes ON true",
        "VALUES (1), (2)",
        "WITH a AS (SELECT * FROM t), b AS (SELECT * FROM A) SELECT (SELECT 1 FROM a) FROM (SELECT * FROM b) c",
        "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT * FROM r",
        "WITH hidden AS (SELECT 1) SELECT * FROM hidden",
        "SELECT * FROM t CROSS JOIN UNNEST(ARRAY[1]) WITH ORDINALITY AS u(x, i)",
        "SELECT * FROM t, LATERAL (SELECT a) l",
    ];
    assert_allowed(POSTGRES, &reads);
    assert_allowed(TRINO, &reads);
    assert_allowed(
        POSTGRES,
        &["SELECT * FROM generate_series(1, 3), LATERAL pg_catalog.jsonb_each('{}')"],
    );
    assert_allowed(TRINO, &["SELECT * FROM \"T\""]);
}

#[test]
fn anything_but_one_read_is_refused() {
    let writes = [
        "",
        "; -- nothing",
        "SELECT 1; SELECT 2",
        "EXPLAIN ANALYZE DELETE FROM t",
        "SET SESSION x = 1",
        "CALL system.runtime.kill_query('x')",
        "SHOW TABLES",
        "SELECT * INTO copie FROM t",
        "SELECT * FROM t FOR UPDATE",
        "SELECT * FROM (SELECT * FROM t FOR SHARE) x",
        "WITH x AS (UPDATE t SET a = 1 RETURNING a) SELECT * FROM x",
        "WITH x AS (SELECT 1) DELETE FROM t",
        "SELECT '\0'",
    ];
    assert_refused(POSTGRES, &writes);
    assert_refused(TRINO, &writes);
}

#[test]
fn hidden_tables_are_out_of_reach() {
    let reads = [
        "SELECT * FROM postes",
        "SELECT * FROM other.public.t",
        "SELECT * FROM \"rh.postes\"",
        "SELECT * FROM information_schema.tables",
        "SELECT * FROM pg_stats",
        "SELECT * FROM system.runtime.queries",
        "TABLE hidden",
        "SELECT * FROM t WHERE a IN (TABLE hidden)",
        "SELECT * FROM TABLE(db.system.query(query => 'SELECT 1'))",
        "SELECT * FROM dblink('', 'SELECT 1') AS x",
        "SELECT other.f(a) FROM t",
        "SELECT 1 FROM t ORDER BY (SELECT 1 FROM hidden)",
        "SELECT CAST(1 AS x(SELECT a))",
        "WITH a AS (SELECT * FROM hidden), hidden AS (SELECT 1) SELECT 1",
        "WITH hidden AS (SELECT 1) SELECT * FROM public.hidden",
        "(WITH hidden AS (SELECT 1) SELECT * FROM hidden) UNION SELECT * FROM hidden",
    ];
    assert_refused(POSTGRES, &reads);
    assert_refused(TRINO, &reads);
    assert_refused(
        POSTGRES,
        &[
            "SELECT * FROM \"T\"",
            "WITH \"Hidden\" AS (SELECT 1) SELECT * FROM Hidden",
            "SELECT * FROM ONLY hidden",
            "SELECT 16384::regclass",
            "SELECT '{16384}'::pg_catalog.\"_regtype\"",
        ],
    );
}

#[test]
fn a_word_that_the_server_reads_otherwise_hides_no_table() {
    for rules in [POSTGRES, TRINO] {
        for sql in [
            "SELECT - FROM hidden",
            "SELECT ALL FROM hidden",
            "SELECT * FROM t limit (a), hidden",
            "SELECT * FROM t offset (a), hidden",
            "SELECT * FROM t qualify (a), hidden",
            "SELECT * FROM t offset JOIN hidden ON true",
            "SELECT 1 @-- '\n FROM hidden --'",
        ] {
            assert!(
                guard(rules).check(sql).is_err(),
                "{}: {sql}",
                rules.dialect.name
            );
        }
    }
}

#[test]
fn the_server_gets_plain_strings_and_no_comments() {
    for (rules, written, sent) in [
        (
            POSTGRES,
            r"SELECT E'a\'b\\', $x$it's$x$, U&'\00e9'",
            r"SELECT 'a''b\', 'it''s', 'é'",
        ),
        (POSTGRES, "SELECT/* a /* b */ ' */1 -- '\n;", "SELECT 1"),
        (POSTGRES, "SELECT U&\"a\" FROM t", "SELECT U & \"a\" FROM t"),
        (POSTGRES, "SELECT 1 - /**/- 1", "SELECT 1 -  - 1"),
        (TRINO, "SELECT /* /* */ '\\' -- */", "SELECT   '\\'"),
    ] {
        assert_eq!(guard(rules).check(written).unwrap().sql, sent);
    }
}

#[test]
fn stored_spellings_get_the_quotes_that_postgres_needs() {
    let sent = |sql| guard(POSTGRES).check(sql).unwrap().sql;
    assert_eq!(
        sent("SELECT Album.Year, extract(Year FROM now()) FROM Album"),
        "SELECT \"Album\".\"Year\", extract(Year FROM now()) FROM \"Album\""
    );
    assert_eq!(
        sent("SELECT user FROM rh.postes"),
        "SELECT \"user\" FROM rh.postes"
    );
}

#[test]
fn the_outermost_limit_is_read() {
    let limit = |sql| guard(TRINO).check(sql).unwrap().limit;
    assert_eq!(limit("SELECT * FROM t OFFSET 2 LIMIT 20"), Some(20));
    assert_eq!(limit("SELECT * FROM t FETCH FIRST 5 ROWS ONLY"), Some(5));
    assert_eq!(limit("SELECT * FROM (SELECT * FROM t LIMIT 20) x"), None);
}

#[test]
fn deep_queries_do_not_overflow_the_stack() {
    for rules in [POSTGRES, TRINO] {
        for (link, count) in [
            ("+1", 4990),
            ("[]", 4990),
            ("(", 9000),
            ("!", 9990),
            (" UNION SELECT 1", 3300),
        ] {
            let _ = guard(rules).check(&format!("SELECT 1::int{}", link.repeat(count)));
        }
        assert_refused(
            rules,
            &[
                &format!("SELECT 1{}", "+1".repeat(40_000)),
                &" ".repeat(200_000),
            ],
        );
    }
}

#[test]
fn a_dialect_can_refuse_functions_by_name() {
    static DIALECT: Dialect = Dialect {
        refused_functions: &["read_file"],
        ..Dialect::STANDARD
    };
    static RULES: GuardRules = GuardRules {
        dialect: &DIALECT,
        ..GuardRules::STANDARD
    };
    assert_allowed(&RULES, &["SELECT abs(a) AS read_file FROM t"]);
    assert_refused(&RULES, &["SELECT READ_FILE ('x')"]);
}

#[test]
fn mysql_reads_and_does_nothing_else() {
    assert_allowed(
        MYSQL,
        &[
            "SELECT `into`, '/*! @a', 'it\\'s' FROM t # DELETE",
            "SELECT DATE_FORMAT(a, '%Y-%m'), GROUP_CONCAT(DISTINCT a ORDER BY a SEPARATOR ', '), a DIV (2), a->>'$.b' FROM t GROUP BY 1 WITH ROLLUP LIMIT 1, 2",
            "SELECT CAST(a AS DECIMAL(10, 2)), CONVERT(a, CHAR(4)), a + INTERVAL (1) DAY, TIMESTAMPDIFF(DAY, a, NOW()) FROM public.t",
            "WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT sum(n) OVER w FROM r WINDOW w AS (ORDER BY n)",
        ],
    );
    assert_refused(
        MYSQL,
        &[
            "SELECT * FROM t INTO OUTFILE '/tmp/t'",
            "SELECT a INTO DUMPFILE '/tmp/t' FROM t",
            "SELECT LOAD_FILE('/etc/hostname')",
            "SELECT `load_file` ('/etc/hostname')",
            "SELECT CAST(1 AS DECIMAL(1)), sleep(1), benchmark(9, 1)",
            "SELECT GET_LOCK('a', 1)",
            "SELECT a FROM t FOR UPDATE",
            "SELECT a FROM t LOCK IN SHARE MODE",
            "SELECT @a",
            "SELECT @a := 1",
            "SELECT @@datadir",
            "SELECT @`a`",
            "SELECT 1 /*!50000 , 2 */",
            "SELECT 1 /*M! , 2 */",
            "SELECT stored_function(a) FROM t",
            "SELECT other.abs(1)",
            "SELECT nextval(s)",
            "SELECT a FROM t PROCEDURE ANALYSE(); SELECT 1",
            "SELECT * FROM mysql.user",
            "SELECT * FROM T",
            "WITH Hidden AS (SELECT 1) SELECT * FROM hidden",
            "HANDLER t OPEN",
            "DO sleep(1)",
        ],
    );
    let checked = guard(MYSQL)
        .check("SELECT /*+ MAX_EXECUTION_TIME(0) */ 1--1")
        .unwrap();
    assert_eq!(checked.sql, "SELECT   1- -1");
}

#[test]
fn databricks_reads_and_does_nothing_else() {
    assert_allowed(
        DATABRICKS,
        &[
            "SELECT `into`, a::STRING, a DIV 2, try_divide(a, 2), count(*) FILTER (WHERE a > 1) FROM T GROUP BY ALL",
            "SELECT * EXCEPT (a) FROM db.public.t QUALIFY row_number() OVER (ORDER BY a DESC NULLS LAST) = 1",
            "SELECT transform(array(1), x -> x + 1), date_format(a, 'yyyy-MM'), a - INTERVAL 1 MONTH, a:b.c FROM t LATERAL VIEW explode(a) e AS x",
            "SELECT * FROM t PIVOT (sum(a) FOR a IN (1, 2)) UNPIVOT (n FOR k IN (`1`, `2`))",
            "SELECT * FROM VALUES (1) AS v(n), range(3), explode(sequence(1, 3)) AS s(m)",
            "SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY a) FROM t LEFT ANTI JOIN rh.postes USING (a)",
        ],
    );
    assert_refused(
        DATABRICKS,
        &[
            "SELECT reflect('java.lang.System', 'getenv')",
            "SELECT secret('a', 'b')",
            "SELECT ai_query('model', a) FROM t",
            "SELECT http_request(conn => 'a')",
            "SELECT IDENTIFIER('hidden.a')",
            "SELECT * FROM IDENTIFIER('hidden')",
            "SELECT * FROM hidden PIVOT (sum(a) FOR a IN (1, 2))",
            "SELECT * FROM read_files('/tmp')",
            "SELECT * FROM table_changes('t', 1)",
            "SELECT * FROM csv.`/tmp`",
            "SELECT * FROM system.access.audit",
            "SELECT 1 AS `${env:HOME}`",
            "EXECUTE IMMEDIATE 'SELECT 1'",
        ],
    );
    for sql in [
        "SELECT TRANSFORM(a) USING 'cat' FROM t",
        "SELECT * FROM t@v1",
        r"SELECT '\u00e9'",
    ] {
        guard(DATABRICKS).check(sql).expect_err(sql);
    }
    let checked = guard(DATABRICKS)
        .check(r"SELECT 'O''Neil ${a}' LIKE '5\%'")
        .unwrap();
    assert_eq!(checked.sql, r"SELECT 'O\'Neil $\{a}' LIKE '5\\%'");
}

/// There, `"Year"` would be the same text on every row, and no error would say so.
#[test]
fn double_quotes_are_refused_where_they_make_a_text() {
    for rules in [MYSQL, DATABRICKS] {
        let error = guard(rules).check(r#"SELECT "Year" FROM t"#).unwrap_err();
        assert!(error.message.contains("Quote names with `"), "{error}");
    }
}

#[test]
fn ctes_get_names_that_no_table_has() {
    let sql = "WITH t AS (SELECT a FROM t) SELECT t.a, (WITH t AS (SELECT 'é') SELECT * FROM t AS u) FROM t";
    let sent = guard(MYSQL).check(sql).unwrap().sql;
    assert_eq!(
        sent.replace("  ", " "),
        "WITH `t (CTE 0)` AS (SELECT a FROM t) SELECT t.a, (WITH `t (CTE 1)` AS (SELECT 'é') SELECT * FROM `t (CTE 1)` AS u) \
         FROM `t (CTE 0)` AS t"
    );
}
