//! Values that only their column, or their cell's format, reveals.

use super::*;

/// The type and the values of a column, which stands beside one of names.
fn column(name: &str, cells: &[&str]) -> String {
    let rows = cells
        .iter()
        .zip('a'..)
        .map(|(cell, letter)| format!("{letter}{letter};{cell}\n"));
    let table = loaded(format!("nom;{name}\n{}", rows.collect::<String>())).table("t");
    let cells = table.iter().map(|row| row.split_once('|').unwrap().1);
    let text = cells.collect::<Vec<_>>().join(", ");
    text[name.len() + 1..].to_owned()
}

#[test]
fn a_column_tells_how_its_cells_are_written() {
    for (name, cells, expected) in [
        (
            "Pointage",
            &["37:30", "08:15", "-1:00"][..],
            "DOUBLE, 37.5, 8.25, -1.0",
        ),
        ("Durée", &["1h30", "45 min", "2h"], "DOUBLE, 1.5, 0.75, 2.0"),
        ("Temps passé", &["07:30", "08:00"], "DOUBLE, 7.5, 8.0"),
        ("Durée (mm:ss)", &["03:00", "45:00"], "DOUBLE, 0.05, 0.75"),
        ("Heure", &["07:30", "08:00"], "TIME, 07:30:00, 08:00:00"),
        ("Longueur", &["12 m", "3 m"], "VARCHAR, 12 m, 3 m"),
        (
            "Mois",
            &["déc.-23", "Jan-24", "mai 2024", "06/2024"],
            "DATE, 2023-12-01, 2024-01-01, 2024-05-01, 2024-06-01",
        ),
        ("Jour", &["mars 12", "mai 30"], "VARCHAR, mars 12, mai 30"),
        (
            "PieceDate",
            &["20240115", "20241231"],
            "DATE, 2024-01-15, 2024-12-31",
        ),
        (
            "Facture",
            &["20240115", "20240116"],
            "BIGINT, 20240115, 20240116",
        ),
        (
            "Debit",
            &["0000000069,60", "0000000000,00"],
            "DOUBLE, 69.6, 0.0",
        ),
        ("Lot", &["1.10", "2.3", "1.1"], "VARCHAR, 1.10, 2.3, 1.1"),
        ("Prix", &["1.10", "1.1", "12.50"], "DOUBLE, 1.1, 1.1, 12.5"),
        (
            "Jour",
            &["11/01/2023", "12/01/2023", "01/01/2024"],
            "DATE, 2023-11-01, 2023-12-01, 2024-01-01",
        ),
        (
            "Jour",
            &["02/01/2024", "03/01/2024"],
            "DATE, 2024-01-02, 2024-01-03",
        ),
        (
            "Le",
            &["2024-02-01T00:10+01:00", "2024-07-01T00:10+02:00"],
            "TIMESTAMP, 2024-02-01 00:10:00, 2024-07-01 00:10:00",
        ),
    ] {
        assert_eq!(column(name, cells), expected);
    }
}

#[test]
fn a_total_of_durations_is_left_out() {
    let read = loaded("Nom;Pointage\nAli;17:20\nBea;20:20\nCyr;0:20\nTotal;38:00\n");
    assert_eq!((read.rows().len(), read.warnings()), (3, vec![Totals]));
    assert_eq!(read.schema.readings[0].units["Pointage"], "h");
}

#[test]
fn json_texts_get_the_types_that_a_csv_file_would() {
    let records = FRENCH.lines().skip(1).map(|line| {
        let cells: Vec<_> = line.split(';').collect();
        format!(
            r#"{{"nom": "{} ", "date": "{}", "montant": "{}", "code": "{}"}}"#,
            cells[0], cells[1], cells[2], cells[3]
        )
    });
    let content = records.collect::<Vec<_>>().join("\n");
    assert_eq!(loaded(&content).table("t"), TABLE);

    let columns = [("montant".into(), ReadAs::Text)].into();
    let choices = Choices {
        columns,
        ..Choices::default()
    };
    let chosen = load_with(content, choices, Limits::default()).unwrap();
    assert_eq!(chosen.rows()[1], "Bob|2024-03-14|12,25 €|75001");

    let zoned = loaded(r#"[{"le": "2024-02-01T00:10:00+01:00"}, {"le": "2024-02-01T23:10:00Z"}]"#);
    assert_eq!(zoned.rows(), ["2024-02-01 00:10:00", "2024-02-01 23:10:00"]);
}

/// The same archive, with a text replaced in its parts.
fn edited(archive: Vec<u8>, old: &str, new: &str) -> Vec<u8> {
    let mut reader = zip::ZipArchive::new(std::io::Cursor::new(archive)).unwrap();
    let mut writer = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for index in 0..reader.len() {
        let part = reader.by_index(index).unwrap();
        let name = String::from_utf8(part.name_raw().to_vec()).unwrap();
        let text = std::io::read_to_string(part).unwrap();
        writer
            .start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        writer.write_all(text.replace(old, new).as_bytes()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

#[test]
fn a_workbook_of_1904_counts_its_days_from_then() {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet.write_row(0, 0, ["nom", "date"]).unwrap();
    sheet.write_column(1, 0, ["Ali", "Bea"]).unwrap();
    let as_date = Format::new().set_num_format("dd/mm/yyyy");
    sheet.write_with_format(1, 1, 43_830, &as_date).unwrap();
    sheet.write(2, 1, 43_831).unwrap();
    let bytes = edited(
        workbook.save_to_buffer().unwrap(),
        "<workbookPr",
        r#"<workbookPr date1904="1""#,
    );
    assert_eq!(loaded(bytes).rows(), ["Ali|2024-01-01", "Bea|2024-01-02"]);
}

#[test]
fn a_format_that_shows_thousands_outranks_the_title() {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet.write(0, 0, "Budget en k€").unwrap();
    sheet.write_row(2, 0, ["Poste", "Budget"]).unwrap();
    sheet.write_column(3, 0, ["Loyer", "Paie"]).unwrap();
    let in_thousands = Format::new().set_num_format("#,##0,");
    for (row, euros) in [(3, 120_000), (4, 345_000)] {
        sheet
            .write_with_format(row, 1, euros, &in_thousands)
            .unwrap();
    }
    let read = loaded(workbook.save_to_buffer().unwrap());
    assert_eq!(read.rows()[0], "Loyer|120000");
    assert!(read.schema.readings[0].units.is_empty());
}
