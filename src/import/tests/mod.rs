//! Files as people save them, loaded into the real engine.

mod layouts;
mod notations;
mod stacks;

use std::io::Write;
use std::sync::Arc;

use duckdb::Connection;
use proptest::prelude::*;
use rust_xlsxwriter::{ExcelDateTime, Format, Formula, Workbook};

use super::*;
use crate::domain::RemarkKind::{self, *};
use crate::domain::{LoadProblemKind, ReadAs, Remark, Schema};
use crate::sql::DUCKDB;
use crate::testing::seeded;

struct Loaded {
    connection: Connection,
    schema: Schema,
}

fn load_with(content: impl AsRef<[u8]>, choices: Choices, limits: Limits) -> Result<Loaded> {
    let (folder, connection) = (
        tempfile::tempdir().unwrap(),
        Connection::open_in_memory().unwrap(),
    );
    // No extension: the content alone must tell the format.
    let path = folder.path().join("t");
    std::fs::write(&path, content).unwrap();
    let choices = [("t".into(), choices)].into();
    let request = LoadRequest {
        files: vec![DataFile::at(path)],
        choices,
        limits,
        ..LoadRequest::default()
    };
    load(&connection, &request, &(Arc::new(drop) as OnProgress))
        .map(|schema| Loaded { connection, schema })
}

fn loaded(content: impl AsRef<[u8]>) -> Loaded {
    load_with(content, Choices::default(), Limits::default()).unwrap()
}

fn refusal(content: impl AsRef<[u8]>, limits: Limits) -> (LoadProblemKind, String) {
    load_with(content, Choices::default(), limits)
        .err()
        .map(|problem| (problem.kind, problem.detail))
        .unwrap()
}

impl Loaded {
    /// The columns with their types, then the rows, with `|` between cells.
    fn table(&self, name: &str) -> Vec<String> {
        let lines = |sql: String| -> Vec<String> {
            self.connection
                .prepare(&sql)
                .unwrap()
                .query_map([], |row| row.get(0))
                .unwrap()
                .map(|line| line.unwrap())
                .collect()
        };
        let name = DUCKDB.quoted_identifier(name);
        let header = lines(format!(
            "SELECT column_name || ' ' || column_type FROM (DESCRIBE {name})"
        ))
        .join("|");
        [
            vec![header],
            lines(format!(
                "SELECT concat_ws('|', *COLUMNS(*)) FROM (SELECT coalesce(COLUMNS(*)::VARCHAR, '') FROM {name})"
            )),
        ]
        .concat()
    }

    /// The rows of the table `t`, without its columns' names.
    fn rows(&self) -> Vec<String> {
        self.table("t").split_off(1)
    }

    fn remark(&self, kind: RemarkKind) -> Option<&Remark> {
        let readings = self.schema.readings.iter();
        let mut remarks = readings.flat_map(|reading| &reading.remarks);
        remarks.find(|remark| remark.kind == kind)
    }

    fn warnings(&self) -> Vec<RemarkKind> {
        let remarks = self
            .schema
            .readings
            .iter()
            .flat_map(|reading| &reading.remarks);
        remarks
            .filter(|remark| remark.is_warning())
            .map(|remark| remark.kind)
            .collect()
    }
}

const CLEAN: &str = "nom,date,montant,code\nÉloïse,2024-01-03,1234.5,01400\nBob,2024-03-14,12.25,75001\nZoé,2024-05-06,-3,13001\n";
const FRENCH: &str = "nom;date;montant;code\nÉloïse;03/01/2024;1 234,50 €;01400\nBob;14/03/2024;12,25 €;75001\nZoé;06/05/2024;-3,00 €;13001\n";
const TABLE: [&str; 4] = [
    "nom VARCHAR|date DATE|montant DOUBLE|code VARCHAR",
    "Éloïse|2024-01-03|1234.5|01400",
    "Bob|2024-03-14|12.25|75001",
    "Zoé|2024-05-06|-3.0|13001",
];

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_file_as_it_was_saved_gives_the_clean_table() {
    let utf16 = |text: &str| {
        text.encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>()
    };
    let cases: [(Vec<u8>, &[RemarkKind]); 16] = [
        (CLEAN.into(), &[]),
        (FRENCH.into(), &[]),
        (
            encoding_rs::WINDOWS_1252
                .encode(&FRENCH.replace('\n', "\r\n"))
                .0
                .into(),
            &[],
        ),
        (
            utf16(&format!("\u{feff}{}", FRENCH.replace(';', "\t"))),
            &[],
        ),
        (gzipped(CLEAN.replace(',', "|").as_bytes()), &[]),
        (
            format!(
                "\u{feff}sep=:\r{}",
                CLEAN.replace(',', ":").replace('\n', "\r")
            )
            .into(),
            &[],
        ),
        (
            CLEAN
                .replace('\n', ",\n")
                .replace("Bob", "\n,,,,\n Bob ")
                .into(),
            &[],
        ),
        (
            CLEAN
                .replace("01400", "=\"01400\"")
                .replace("oé", "oe\u{301}")
                .into(),
            &[],
        ),
        (FRENCH.replace("/2024", "/24").into(), &[TwoDigitYears]),
        (
            CLEAN
                .replace("2024-01-03", "45294")
                .replace("2024-03-14", "45365")
                .replace("2024-05-06", "45418")
                .into(),
            &[ExcelDates],
        ),
        (
            format!("Ventes;;;\nExporté le;25/12/2024\n\n{FRENCH}\nSource : comptabilité").into(),
            &[Titles, Footers],
        ),
        (format!("```csv\n{CLEAN}```\n").into(), &[Titles, Footers]),
        (format!("{FRENCH}Total;;1 243,75 €;\n").into(), &[Totals]),
        (format!("{CLEAN},,1243.75,\n").into(), &[Totals]),
        (
            CLEAN.replace("Zoé", "nom,date,montant,code\nZoé").into(),
            &[RepeatedHeaders],
        ),
        (CLEAN.replace("Éloïse", ",,(€),\nÉloïse").into(), &[Titles]),
    ];
    for (content, warnings) in cases {
        let read = loaded(&content);
        assert_eq!(
            (read.table("t"), &read.warnings()[..]),
            (TABLE.map(String::from).into(), warnings),
            "{}",
            String::from_utf8_lossy(&content)
        );
    }
}

#[test]
fn shift_jis_is_read() {
    let text =
        "店舗,日付,売上\n東京みなと店,2024年1月3日,\"1,200円\"\n大阪なんば店,2024/1/4,950円\n";
    let table = loaded(encoding_rs::SHIFT_JIS.encode(text).0).table("t");
    assert_eq!(
        table,
        [
            "店舗 VARCHAR|日付 DATE|売上 BIGINT",
            "東京みなと店|2024-01-03|1200",
            "大阪なんば店|2024-01-04|950"
        ]
    );
}

#[test]
fn an_ambiguous_reading_is_stated_and_can_be_changed() {
    let content = "jour;poids\n03/04/2024;1.234\n05/04/2024;2.500\n";
    let guessed = loaded(content);
    assert_eq!(
        (&*guessed.table("t")[1], guessed.warnings()),
        ("2024-04-03|1.234", vec![MaybeDayFirst, MaybeFraction])
    );

    let columns = [
        ("jour".into(), ReadAs::MonthFirst),
        ("poids".into(), ReadAs::DecimalComma),
    ]
    .into();
    let chosen = load_with(
        content,
        Choices {
            columns,
            ..Choices::default()
        },
        Limits::default(),
    )
    .unwrap();
    assert_eq!(
        (&*chosen.table("t")[1], chosen.warnings()),
        ("2024-03-04|1234", vec![])
    );
}

#[test]
fn headers_may_be_absent_repeated_blank_or_years() {
    let header = |content| loaded(content).table("t").remove(0);
    assert_eq!(
        header("Caen;12\nMetz;7\n"),
        "column_1 VARCHAR|column_2 BIGINT"
    );
    assert_eq!(
        header("a,A,,a_2\nx,1,2,3\n"),
        "a VARCHAR|A_3 BIGINT|column_3 BIGINT|a_2 BIGINT"
    );
    assert_eq!(
        header("ville,2022,2023\nCaen,10,12\nMetz,7,9\n"),
        "ville VARCHAR|2022 BIGINT|2023 BIGINT"
    );
    assert_eq!(
        header("ville,S1,,S2,\n,T1,T2,T3,T4\nCaen,1,5,3,4\n"),
        "ville VARCHAR|S1 T1 BIGINT|S1 T2 BIGINT|S2 T3 BIGINT|S2 T4 BIGINT"
    );
    assert_eq!(
        loaded("prix\n1,5\n2,25\n").table("t"),
        ["prix DOUBLE", "1.5", "2.25"]
    );
    assert_eq!(
        loaded("nom,ville\n").table("t"),
        ["nom VARCHAR|ville VARCHAR"]
    );
}

#[test]
fn data_that_looks_like_something_else_is_kept() {
    let read = loaded("client,pays,ca\nEsso,NA,10\nShell,FR,20\nTotal,FR,75\nAvia,,\n");
    assert_eq!(
        read.table("t")[1..],
        ["Esso|NA|10", "Shell|FR|20", "Total|FR|75", "Avia||"]
    );
    assert_eq!(read.warnings(), [MaybeTotals]);
    let departments: String = (10..40).map(|code| format!("{code}\n")).collect();
    assert_eq!(
        loaded(format!("dep\n{departments}2A\n"))
            .table("t")
            .last()
            .unwrap(),
        "2A"
    );
    assert_eq!(
        loaded("id,n\n12345678901234567890.12,1\n").table("t")[1],
        "12345678901234567890.12|1"
    );
}

#[test]
fn totals_go_and_rows_that_happen_to_add_up_stay() {
    for (content, rows) in [
        (
            "Region;Kunde;Umsatz\nNord;A;10\nNord;B;20\nNord Ergebnis;;30\nSüd;C;5\nGesamtergebnis;;35\n",
            3,
        ),
        (
            "Client,Montant\nA,10\nB,20\nNord Total,30\nC,5\nSud Total,5\nGrand Total,35\n",
            3,
        ),
        (
            "Région;Client;CA\nNord;A;10\nNord;B;20\n;;30\nSud;C;5\nSud;D;6\n;;11\n;;41\n",
            4,
        ),
        ("Facture;Montant\n1001;10\n1002;20\n1003;30\n;60\n", 3),
        (
            "Région;Ville;Qté;CA\nNord;Lille;1;10\n;Douai;1;10\n;Arras;2;20\n",
            3,
        ),
        (
            "Date;Libellé;Note;Montant\n14/03/2024;Esso;x;50\n15/03/2024;Total Access;;61\n",
            2,
        ),
    ] {
        assert_eq!(loaded(content).table("t").len() - 1, rows, "{content}");
    }
}

#[test]
fn identifiers_that_add_up_and_an_empty_comment_make_no_total() {
    for content in [
        "commande,client_id,montant,commentaire\n1,1,25.90,\n2,2,14.50,\n3,3,310.00,\n4,1,42.00,urgent\n",
        "a,b,c,note\n1,1,1,\n2,2,2,\n3,3,3,\n4,1,7,urgent\n",
        "id,client,montant\n1,Esso,10\n2,Shell,20\n3,Avia,30\n6,,75\n",
        "client,montant,note\nEsso,10,\nShell,20,\nAvia,30,\nAgip,60,\n",
    ] {
        let read = loaded(content);
        assert_eq!(
            (read.table("t").len() - 1, read.warnings()),
            (4, vec![]),
            "{content}"
        );
    }
}

#[test]
fn a_row_that_may_be_a_record_is_kept_with_a_warning() {
    for content in [
        "client;ca\nEsso;10\nShell;20\n;30\nAvia;5\n",
        "id;client;ca\n1;Esso;10\n2;Shell;20\n3;Total;75\n4;Avia;5\n",
        "client;client_id;ca\nEsso;1;10\nShell;2;20\nTotal;3;75\nAvia;4;5\n",
        "jour;client;ca\n13/03/2024;Avia;5\n14/03/2024;Esso;10\n15/03/2024;Shell;20\n16/03/2024;Total;35\n",
        "département;ca\nAisne;10\nOise;20\nSomme;30\nVar;5\n",
        "client;ville;ca\nAvia;Metz;5\nEsso;Caen;10\nShell;Nice;20\nTotal Énergies;;500\n",
        "client;ville;ca\nEsso;Caen;10\nShell;Nice;20\nTotal;;500\nAvia;Metz;5\n",
        "client;ville;ca\nAvia;Metz;5\nEsso;Caen;10\nShell;Nice;20\nAgip;;35\n",
    ] {
        let read = loaded(content);
        assert_eq!(
            (read.table("t").len() - 1, read.warnings()),
            (4, vec![MaybeTotals]),
            "{content}"
        );
    }
}

#[test]
fn its_place_or_its_many_digits_settle_a_doubtful_total() {
    for (content, warning) in [
        ("client;ca\nA;10\nB;20\nC;5\n;35\n\n", Totals),
        ("client;ca\nA;10\nB;20\nC;5\nEnsemble;35\n", Totals),
        ("client;ca\nA;101,25\nB;20\n;121,25\nC;5\n", Totals),
        (
            "id;client;ca\n1;A;101,25\n2;B;20\n3;C;5\n4;Total;126,25\n",
            Totals,
        ),
        (
            "client;ville;ca\nA;Metz;101,25\nB;Caen;20\nC;Nice;5\nRazem;;126,25\n",
            Totals,
        ),
        (
            "zone;client;ca\nNord;A;10\n;B;20\nNord;Total;30\nSud;C;5\n",
            Totals,
        ),
    ] {
        let read = loaded(content);
        assert_eq!(
            (read.table("t").len() - 1, read.warnings()),
            (3, vec![warning]),
            "{content}"
        );
    }
}

#[test]
fn lookalikes_do_not_mislead() {
    let bank = "14/03/2024;-12,50;Carte;;CB;;0\n15/03/2024;-3,10;Carte;;CB;;0\n15/03/2024;1234,56;;01234 5A\n";
    assert!(loaded(bank).table("t")[1].starts_with("2024-03-14|-12.5|Carte"));
    assert_eq!(
        loaded("id,n,m,tags\n1,2,3,a;b\n4,5,6,c;d\n7,8,9,e;f\n").table("t")[1],
        "1|2|3|a;b"
    );
    let german = loaded("Kunde;Monat;Umsatz\nA;10.2024;1.200\nB;11.2024;950\n");
    assert_eq!(
        (&*german.table("t")[1], german.warnings()),
        ("A|10.2024|1.2", vec![MaybeFraction])
    );
    assert_eq!(
        loaded("Name,Region,Sales\nAnn,NA,10\nBob,EMEA,20\n").table("t")[1],
        "Ann|NA|10"
    );
    assert_eq!(
        loaded("Dupont;Jean\nMartin;Marie\nPetit;Luc\n").warnings(),
        [AssumedHeader]
    );
}

fn loaded_as(content: impl AsRef<[u8]>, encoding: &str) -> Loaded {
    let choices = Choices {
        encoding: Some(encoding.into()),
        ..Choices::default()
    };
    load_with(content, choices, Limits::default()).unwrap()
}

#[test]
fn a_chosen_encoding_replaces_the_guess() {
    for (encoding, name) in [
        (encoding_rs::SHIFT_JIS, "りんご"),
        (encoding_rs::MACINTOSH, "Crème brûlée à emporter"),
    ] {
        let text = format!("nom,n\n{}", format!("{name},1\n").repeat(200));
        let read = loaded_as(encoding.encode(&text).0, encoding.name());
        assert_eq!(read.table("t")[1], format!("{name}|1"));
        let format = read.schema.readings[0].format.to_string();
        assert_eq!(format, format!("CSV · {} · \",\"", encoding.name()));
    }
}

#[test]
fn utf_16_without_a_mark_is_refused_until_it_is_chosen() {
    let little_endian: Vec<_> = FRENCH.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big_endian: Vec<_> = FRENCH.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for (content, encoding) in [(little_endian, "utf-16le"), (big_endian, "utf-16be")] {
        assert_eq!(
            refusal(&content, Limits::default()).0,
            LoadProblemKind::NotText
        );
        assert_eq!(loaded_as(&content, encoding).table("t"), TABLE);
    }
}

#[test]
fn a_first_accent_far_down_decides_the_encoding() {
    let text = format!("nom,n\r\n{}Zoé,2", "Bob,1\r\n".repeat(60_000));
    for encoding in [encoding_rs::UTF_8, encoding_rs::WINDOWS_1252] {
        let read = loaded(encoding.encode(&text).0);
        let table = read.table("t");
        assert_eq!(table.len(), 60_002);
        assert_eq!(table[60_001], "Zoé|2");
        assert_eq!(read.warnings(), []);
    }
}

#[test]
fn padding_is_dropped_and_bytes_that_are_not_of_the_encoding_are_reported() {
    let padded = format!("{CLEAN}\x1a{}", "\0".repeat(200_000));
    assert_eq!(loaded(padded).table("t"), TABLE);

    let read = loaded_as(b"nom,n\nZo\xe9,1\n", "utf-8");
    assert_eq!(read.table("t")[1], "Zo\u{fffd}|1");
    assert_eq!(read.warnings(), [BadBytes]);
}

#[test]
fn a_surprise_far_down_changes_the_type_or_is_reported() {
    let rows: String = (0..21_000)
        .map(|number| format!("{number};7;5\n"))
        .collect();
    let read = loaded(format!("a;b;c\n{rows}0,5;à venir;007;extra\n"));
    let table = read.table("t");
    assert_eq!(
        [&table[0], &table[21_001]],
        [
            "a DOUBLE|b BIGINT|c VARCHAR|column_4 VARCHAR",
            "0.5||007|extra"
        ]
    );
    let stray = read.schema.readings[0]
        .remarks
        .iter()
        .find(|remark| remark.kind == Strays)
        .unwrap();
    assert_eq!(
        (&stray.lines[..], &*stray.examples[0], read.warnings()),
        (&[21_002][..], "à venir", vec![LongRows, Strays])
    );
}

#[test]
fn a_table_under_another_is_a_table_of_its_own() {
    let read =
        loaded("ville,n\nCaen,1\nMetz,2\n\nPar produit\nproduit,prix,stock\nThé,1.5,3\nMiel,2,4\n");
    assert_eq!(
        read.table("t"),
        ["ville VARCHAR|n BIGINT", "Caen|1", "Metz|2"]
    );
    assert_eq!(
        read.table("t_2"),
        [
            "produit VARCHAR|prix DOUBLE|stock BIGINT",
            "Thé|1.5|3",
            "Miel|2.0|4"
        ]
    );
}

#[test]
fn months_can_become_rows() {
    let choices = Choices {
        one_row_per_month: true,
        ..Choices::default()
    };
    let read = load_with(
        "ville;janv.;févr.;mars;Total\nCaen;1;;3;4\n",
        choices,
        Limits::default(),
    )
    .unwrap();
    assert_eq!(
        read.table("t"),
        [
            "ville VARCHAR|mois VARCHAR|valeur DOUBLE",
            "Caen|janv.|1.0",
            "Caen|févr.|",
            "Caen|mars|3.0"
        ]
    );
}

#[test]
fn a_managers_workbook_is_read_without_its_subtotals() {
    let (mut workbook, plain) = (Workbook::new(), Format::new());
    let sheet = workbook.add_worksheet().set_name("Suivi 2025").unwrap();
    sheet
        .merge_range(0, 0, 0, 3, "Suivi", &plain)
        .unwrap()
        .write_row(2, 0, ["zone", "client"])
        .unwrap();
    for month in [1, 2] {
        let first = ExcelDateTime::from_ymd(2025, month, 1).unwrap();
        sheet
            .write_with_format(
                2,
                u16::from(month) + 1,
                first,
                &Format::new().set_num_format("mmm-yy"),
            )
            .unwrap();
    }
    sheet
        .merge_range(3, 0, 4, 0, "Est", &plain)
        .unwrap()
        .write_column(3, 1, ["Ali", "Bea"])
        .unwrap();
    sheet
        .write_column(3, 2, [1.234, 2.0])
        .unwrap()
        .write(3, 3, Formula::new("2*5").set_result("10"))
        .unwrap();
    sheet
        .write(4, 3, Formula::new("NA()").set_result("#N/A"))
        .unwrap()
        .set_row_hidden(4)
        .unwrap();
    sheet
        .write(5, 0, "Est Total")
        .unwrap()
        .write_row(5, 2, [3.234, 10.0])
        .unwrap();
    sheet
        .write_row(6, 0, ["Sud", "Cyr", "4,5"])
        .unwrap()
        .write(6, 3, 1)
        .unwrap();
    workbook
        .add_worksheet()
        .set_name("Lisez-moi")
        .unwrap()
        .write(0, 0, "Un long texte. ".repeat(9))
        .unwrap();

    let read = loaded(workbook.save_to_buffer().unwrap());
    let expected = [
        "zone VARCHAR|client VARCHAR|2025-01 DOUBLE|2025-02 BIGINT",
        "Est|Ali|1.234|10",
        "Est|Bea|2.0|",
        "Sud|Cyr|4.5|1",
    ];
    assert_eq!(read.table("Suivi_2025"), expected);
    assert_eq!(
        read.warnings(),
        [ErrorCells, Totals, Titles, NoTable, HiddenRows]
    );
}

#[test]
fn an_ods_file_keeps_its_merged_cells() {
    let text = |value| {
        format!(
            r#"<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>"#
        )
    };
    let number =
        |value| format!(r#"<table:table-cell office:value-type="float" office:value="{value}"/>"#);
    let merged = text("Est").replace(
        "office:value-type",
        r#"table:number-rows-spanned="2" office:value-type"#,
    );
    let rows = [
        text("zone") + &text("n"),
        merged + &number("1"),
        format!("<table:covered-table-cell/>{}", number("2")),
    ];
    let rows: String = rows
        .iter()
        .map(|row| format!("<table:table-row>{row}</table:table-row>"))
        .collect();
    let content = format!(
        r#"<office:document-content><table:table table:name="Feuille1">{rows}</table:table></office:document-content>"#
    );
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let parts = [
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<a/>"),
        ("content.xml", &content),
    ];
    for (name, part) in parts {
        archive
            .start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(part.as_bytes()).unwrap();
    }
    let bytes = archive.finish().unwrap().into_inner();
    assert_eq!(
        loaded(&bytes).table("t"),
        ["zone VARCHAR|n BIGINT", "Est|1", "Est|2"]
    );
    assert_eq!(
        refusal(
            bytes,
            Limits {
                max_unpacked_bytes: 100,
                ..Limits::default()
            }
        )
        .0,
        LoadProblemKind::TooLargeUnpacked
    );
}

#[test]
fn json_is_read_as_a_list_as_lines_or_inside_an_envelope() {
    let records = [r#"{"a": 1, "d": "2024-01-03", "s": " x "}"#, r#"{"a": 2}"#];
    let list = format!("[{}]", records.join(","));
    for content in [
        format!("\u{feff}{list}").into_bytes(),
        gzipped(records.join("\n").as_bytes()),
        format!(r#"{{"n": 2, "data": {list}}}"#).into(),
    ] {
        assert_eq!(
            loaded(content).table("t"),
            ["a BIGINT|d DATE|s VARCHAR", "1|2024-01-03|x", "2||"]
        );
    }
    assert_eq!(
        loaded("[id];[nom]\n1;a\n").table("t")[0],
        "[id] BIGINT|[nom] VARCHAR"
    );
}

#[test]
fn sqlite_keeps_its_keys_and_views_and_its_texts_get_types() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let script = "CREATE TABLE c (id INTEGER PRIMARY KEY, code TEXT, born, seen TEXT, mixed, n INT);
        INSERT INTO c VALUES (1, ' 12,5', '2024-01-03', '03/04/2024', 7, ''), (2, 'N/A', NULL, NULL, 'x', 4);
        CREATE TABLE o (client REFERENCES c, at DATETIME); INSERT INTO o VALUES (1, '2024-01-03 10:30:00');
        CREATE VIEW v AS SELECT count(*) AS n FROM o; CREATE VIEW broken AS SELECT nowhere(1);";
    rusqlite::Connection::open(file.path())
        .unwrap()
        .execute_batch(script)
        .unwrap();
    let read = loaded(std::fs::read(file.path()).unwrap());

    assert_eq!(
        read.table("c"),
        [
            "id BIGINT|code DOUBLE|born DATE|seen DATE|mixed VARCHAR|n BIGINT",
            "1|12.5|2024-01-03|2024-04-03|7|",
            "2||||x|4"
        ]
    );
    assert_eq!(
        [&read.table("o")[1], &read.table("v")[1]],
        ["1|2024-01-03 10:30:00", "1"]
    );
    let key = &read.schema.tables[1].foreign_keys[0];
    assert_eq!(
        [
            &key.columns[0],
            &key.table,
            &key.references[0],
            &read.schema.tables[0].primary_key[0]
        ],
        ["client", "c", "id", "id"]
    );
    assert_eq!(
        read.warnings(),
        [MaybeDayFirst, MixedTypes, BlankTexts, SkippedTable]
    );
}

#[test]
fn what_cannot_be_read_is_refused_with_its_cause() {
    use LoadProblemKind::*;
    let limits = Limits {
        max_unpacked_bytes: 100_000,
        max_columns: 3,
        allows_duckdb: false,
    };
    assert_eq!(
        refusal("a,b\n1,x\n2,\"5 pouces\n3,z\n", limits),
        (UnclosedQuote, "3".into())
    );
    for (content, kind) in [
        (b" \n".to_vec(), Empty),
        (b"<html><table>".into(), Markup),
        (b"%PDF-1.7".into(), UnknownFormat),
        (b"PK\x03\x04 cut short".into(), Damaged),
        (b"PAR1 cut short".into(), Damaged),
        (b"[{\"a\": 1}, {\"a\"".into(), Damaged),
        (gzipped(CLEAN.as_bytes())[..40].into(), Damaged),
        (gzipped("a\n".repeat(100_000).as_bytes()), TooLargeUnpacked),
        (CLEAN.into(), TooManyColumns),
    ] {
        assert_eq!(
            refusal(&content, limits).0,
            kind,
            "{}",
            String::from_utf8_lossy(&content)
        );
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    /// Whatever the rows hold, each is loaded or is counted in a remark.
    #[test]
    fn no_row_goes_in_silence(rows in prop::collection::vec(prop::collection::vec("|Total|x|Source :|[0-3]|1,5|2024|0[1-3]/04/24|-", 1..5), 1..12)) {
        let filled = rows.iter().filter(|row| !row.concat().is_empty()).count() as u64;
        let content: String = rows.iter().map(|row| row.join(";") + "\n").collect();
        let choices = Choices { separator: Some(';'), ..Choices::default() };
        let Ok(read) = load_with(&content, choices, Limits::default()) else {
            prop_assert_eq!(filled, 0, "{}", content);
            return Ok(());
        };
        let loaded: usize = read.schema.tables.iter().map(|table| read.table(&table.name).len() - 1).sum();
        let takes_rows = [Header, MaybeHeader, AssumedHeader, TwoRowHeader, Titles, ThreeRowHeader, Footers, Totals, UnprovenTotals, GroupRows, Summaries, Headings, RepeatedHeaders];
        let remarks = read.schema.readings.iter().flat_map(|reading| &reading.remarks);
        let reported: u64 = remarks.filter(|remark| takes_rows.contains(&remark.kind)).map(|remark| remark.count).sum();
        prop_assert_eq!(loaded as u64 + reported, filled, "{}", content);
    }

    /// The numbers are small so that they often add up, and some of the names read as totals.
    #[test]
    fn a_table_with_no_summary_row_loses_none(
        records in prop::collection::vec(("[1-3]", "|Esso|Total|Total Access|Somme|Moyenne", "||Caen", "[1-3]", "[1-4]0", "|||urgent|total payé"), 3..16),
        shown in prop::array::uniform4(any::<bool>()),
    ) {
        let line = |[order, customer, name, town, quantity, amount, comment]: [&str; 7]| {
            let optional = [customer, name, town, quantity].into_iter().zip(shown);
            let optional = optional.filter_map(|(cell, is_shown)| is_shown.then_some(cell));
            [order].into_iter().chain(optional).chain([amount, comment]).collect::<Vec<_>>().join(";") + "\n"
        };
        let mut content = line(["commande", "client_id", "client", "ville", "quantité", "montant", "commentaire"]);
        for (order, (customer, name, town, quantity, amount, comment)) in (1..).zip(&records) {
            content += &line([&u32::to_string(&order), customer, name, town, quantity, amount, comment]);
        }
        prop_assert_eq!(loaded(&content).table("t").len() - 1, records.len(), "{}", content);
    }

    #[test]
    fn written_text_comes_back(cells in prop::collection::vec("[a-z][a-z,;\"\n é]{3,9}[a-z]", 1..8), separator in prop::sample::select(&b",;\t"[..])) {
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(b"".to_vec());
        writer.write_record(["texte", "n"]).unwrap();
        cells.iter().for_each(|cell| writer.write_record([cell, "1"]).unwrap());
        let expected: Vec<_> = cells.iter().map(|cell| format!("{cell}|1")).collect();
        prop_assert_eq!(&loaded(writer.into_inner().unwrap()).table("t")[1..], &expected[..]);
    }
}
