//! Rows go into the jail as a DataFrame, and results come back as tables.

use serde_json::{Value, json};

use super::{run, run_on, table};

#[tokio::test]
#[ignore = "needs bubblewrap and the Python environment"]
async fn cells_come_back_as_they_went() {
    let columns = [
        "n BIGINT",
        "huge HUGEINT",
        "x DOUBLE",
        "ok BOOLEAN",
        "day DATE",
        "at TIMESTAMP",
        "utc TIMESTAMP WITH TIME ZONE",
        "text",
    ];
    let rows = json!([
        [
            "9007199254740993",
            "18446744073709551616",
            0.1,
            true,
            "0001-01-01",
            "2024-02-29T10:00:00.000250",
            "2024-02-29T10:00:00Z",
            "'''\n\"é\u{2028}"
        ],
        [
            -1,
            1,
            "-Infinity",
            false,
            "9999-12-31",
            "1500-01-01T00:00:00",
            "1970-01-01T00:00:00Z",
            "NaN"
        ],
        [null, null, null, null, null, null, null, null],
    ]);
    let input = table(&columns, rows);
    assert_eq!(run_on("result = df", &input).await, input);
}

#[tokio::test]
#[ignore = "needs bubblewrap and the Python environment"]
async fn columns_arrive_typed_even_with_no_rows() {
    let columns = [
        "n INTEGER",
        "n UTINYINT",
        "price DECIMAL(9,2)",
        "x FLOAT",
        "ok BOOLEAN",
        "day DATE",
        "list DATE[]",
    ];
    let rows = json!([[1, null, "1.50", "NaN", true, "infinity", ["2024-01-01"]]]);
    for (rows, second) in [(rows, "float64"), (json!([]), "int64")] {
        let types = run_on(
            "result = ' '.join(f'{k}:{v}' for k, v in df.dtypes.items())",
            &table(&columns, rows),
        )
        .await;
        let expected = format!(
            "n:int64 n_1:{second} price:float64 x:float64 ok:bool day:datetime64[us] list:object"
        );
        assert_eq!(types.rows, [[expected]]);
    }
}

#[tokio::test]
#[ignore = "needs bubblewrap and the Python environment"]
async fn every_usual_result_becomes_a_table() {
    let input = table(
        &["city", "day DATE", "t DOUBLE"],
        json!([["Lyon", "2023-01-15", 1.0], ["Nice", "2023-02-15", 3.0]]),
    );
    let cases: [(&str, &[&str], Value); 15] = [
        ("np.float32(0.1)", &["result DOUBLE"], json!([[0.1]])),
        ("np.array([1, 2])", &["value BIGINT"], json!([[1], [2]])),
        ("df[df.t > 2][['city']]", &["city"], json!([["Nice"]])),
        (
            "df.t.agg(['min', 'max'])",
            &["index", "t DOUBLE"],
            json!([["min", 1.0], ["max", 3.0]]),
        ),
        (
            "df.groupby(df.day.dt.year).size()",
            &["day BIGINT", "value BIGINT"],
            json!([[2023, 2]]),
        ),
        (
            "df.set_index('day').t.resample('YS').mean()",
            &["day DATE", "t DOUBLE"],
            json!([["2023-01-01", 2.0]]),
        ),
        (
            "df[:1].groupby(['city', df.day.dt.to_period('M')]).agg({'t': ['min', 'count']})",
            &["city", "day DATE", "t_min DOUBLE", "t_count BIGINT"],
            json!([["Lyon", "2023-01-01", 1.0, 1]]),
        ),
        (
            "{'n': np.int64(2), 'ci': (0.5, 1.5), 'ok': np.True_, 'p': np.nan}",
            &[
                "n BIGINT",
                "ci_low DOUBLE",
                "ci_high DOUBLE",
                "ok BOOLEAN",
                "p",
            ],
            json!([[2, 0.5, 1.5, true, null]]),
        ),
        (
            "{'ci': (0.5, 1.5)}",
            &["ci_low DOUBLE", "ci_high DOUBLE"],
            json!([[0.5, 1.5]]),
        ),
        (
            "{'a': [1, 2], 'b': df.t}",
            &["a BIGINT", "b DOUBLE"],
            json!([[1, 1.0], [2, 3.0]]),
        ),
        (
            "{'x': {'n': 1}, 'y': {'n': 2}}",
            &["name", "n BIGINT"],
            json!([["x", 1], ["y", 2]]),
        ),
        (
            "[{'a': 1}, {'a': 2.5, 'b': 'z'}]",
            &["a DOUBLE", "b"],
            json!([[1.0, null], [2.5, "z"]]),
        ),
        (
            "pd.cut(df.t, [0, 5]).value_counts()",
            &["t", "count BIGINT"],
            json!([["(0, 5]", 2]]),
        ),
        (
            "pd.Series([7, 7, 4]).value_counts()",
            &["index BIGINT", "count BIGINT"],
            json!([[7, 2], [4, 1]]),
        ),
        ("df[:0]", &["city", "day TIMESTAMP", "t DOUBLE"], json!([])),
    ];
    for (result, columns, rows) in cases {
        assert_eq!(
            run_on(&format!("result = {result}"), &input).await,
            table(columns, rows),
            "{result}"
        );
    }
}

#[tokio::test]
#[ignore = "needs bubblewrap and the Python environment"]
async fn a_regression_gives_its_confidence_interval() {
    let code = "import statsmodels.formula.api as smf
fit = smf.ols('y ~ x', df).fit()
result = {'slope': fit.params['x'].round(3), 'ci': fit.conf_int().loc['x'].round(3)}";
    let rows = json!([
        [1, "2.0"],
        [2, "4.0"],
        [3, "5.0"],
        [4, "4.0"],
        [5, "5.0"],
        [null, "9.0"]
    ]);
    // 0.6 ± 3.182 × √0.08, where 3.182 is Student's t for three degrees of freedom.
    let expected = table(
        &["slope DOUBLE", "ci_low DOUBLE", "ci_high DOUBLE"],
        json!([[0.6, -0.3, 1.5]]),
    );
    assert_eq!(
        run_on(code, &table(&["x INTEGER", "y DECIMAL(2,1)"], rows)).await,
        expected
    );
}

#[tokio::test]
#[ignore = "needs bubblewrap and the Python environment"]
async fn the_usual_analyses_need_nothing_that_is_forbidden() {
    let code = "from scipy import cluster, fft, stats
from statsmodels.tsa.api import ARIMA, STL
months = pd.date_range('2000', periods=120, freq='MS', tz='Europe/Paris')
y = pd.Series(np.random.default_rng(2026).normal(size=120), months)
STL(y).fit(), ARIMA(y, order=(1, 0, 0)).fit().forecast(3), fft.rfft(y.values), cluster.vq.kmeans2(y.values, 2)
np.linalg.svd(np.ones((300, 300)) @ np.ones((300, 300)))
result = stats.pearsonr(range(120), y)";
    let names: Vec<_> = run(code)
        .await
        .columns
        .into_iter()
        .map(|column| column.name)
        .collect();
    assert_eq!(names, ["statistic", "pvalue", "correlation"]);
}

#[tokio::test]
#[ignore = "needs bubblewrap and the Python environment"]
async fn half_a_million_rows_arrive() {
    let mut input = table(&["n BIGINT", "x DOUBLE", "city", "at TIMESTAMP"], json!([]));
    input.rows = (0..500_000)
        .map(|n| {
            vec![
                n.into(),
                0.5.into(),
                "Lyon".into(),
                "2023-08-24T15:00:00".into(),
            ]
        })
        .collect();
    assert_eq!(
        run_on("result = df.n.sum()", &input).await.rows,
        [[124_999_750_000_i64]]
    );
}
