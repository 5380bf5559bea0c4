//! Files and sheets of one shape.

use super::*;

fn load_folder(files: &[(&str, &str)], choices: &[(&str, Choices)]) -> Loaded {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        std::fs::write(folder.path().join(name), content).unwrap();
    }
    let choices = choices
        .iter()
        .map(|(table, choices)| (table.to_string(), choices.clone()));
    let request = LoadRequest {
        files: vec![DataFile::at(folder.path().into())],
        choices: choices.collect(),
        ..LoadRequest::default()
    };
    let connection = Connection::open_in_memory().unwrap();
    let schema = load(&connection, &request, &(Arc::new(drop) as OnProgress)).unwrap();
    Loaded { connection, schema }
}

fn names(read: &Loaded) -> Vec<&str> {
    read.schema
        .tables
        .iter()
        .map(|table| &*table.name)
        .collect()
}

const MONTHS: [(&str, &str); 3] = [
    (
        "ventes avril.csv",
        "Jour;Client;CA HT;Note;Canal\n15/04/2024;C;7;;Web\n",
    ),
    (
        "ventes fevrier.csv",
        "jour;client;Montant;note\n14/02/2024;B;5,5;\n",
    ),
    (
        "ventes janvier.csv",
        "Jour;Client;Montant;Note\n13/01/2024;A;10;4\n",
    ),
];

#[test]
fn monthly_files_are_one_table_and_what_changed_between_them_is_reported() {
    let read = load_folder(&MONTHS, &[]);
    assert_eq!(names(&read), ["ventes"]);
    assert_eq!(
        read.table("ventes"),
        [
            "Jour DATE|Client VARCHAR|Montant DOUBLE|Note BIGINT|Canal VARCHAR|fichier VARCHAR",
            "2024-01-13|A|10.0|4||ventes janvier.csv",
            "2024-02-14|B|5.5|||ventes fevrier.csv",
            "2024-04-15|C|7.0||Web|ventes avril.csv",
        ]
    );
    assert_eq!(read.table("ventes_avril")[1], "2024-04-15|C|7||Web");
    assert_eq!(
        read.warnings(),
        [MissingMonths, JoinedColumns, PartialColumn, Stacked]
    );
    assert_eq!(read.remark(MissingMonths).unwrap().examples, ["2024-03"]);
}

#[test]
fn the_owner_can_keep_a_file_or_a_renamed_column_apart() {
    let apart = Choices {
        keep_apart: true,
        ..Choices::default()
    };
    let read = load_folder(&MONTHS, &[("ventes_avril", apart)]);
    assert_eq!(names(&read), ["ventes_avril", "ventes"]);

    let unjoined = Choices {
        keep_renamed_columns: true,
        ..Choices::default()
    };
    let read = load_folder(&MONTHS, &[("ventes", unjoined)]);
    assert_eq!(
        read.table("ventes")[3],
        "2024-04-15|C|||7|Web|ventes avril.csv"
    );
}

#[test]
fn a_row_that_is_in_two_files_is_kept_and_reported() {
    let read = load_folder(
        &[
            ("export.csv", "client,ca\nA,1\nA,1\nB,2\n"),
            ("export (1).csv", "client,ca\nB,2\nC,3\n"),
        ],
        &[],
    );
    assert_eq!(read.table("export_ensemble").len() - 1, 5);
    assert_eq!(read.remark(SharedRows).unwrap().count, 1);
}

#[test]
fn one_shape_is_not_enough_for_different_things() {
    let amounts = "nom,montant\nA,1\n";
    for (files, expected) in [
        (
            vec![("nord.csv", amounts), ("sud.csv", amounts)],
            vec!["ensemble"],
        ),
        (
            vec![("achats.csv", amounts), ("ventes.csv", amounts)],
            vec!["achats", "ventes"],
        ),
        (
            vec![
                ("pays.csv", "id,nom\n1,A\n"),
                ("rayons.csv", "id,nom\n1,B\n"),
            ],
            vec!["pays", "rayons"],
        ),
        (
            vec![
                ("annee.csv", amounts),
                ("janvier.csv", amounts),
                ("mars.csv", amounts),
            ],
            vec!["annee", "ensemble"],
        ),
        (
            vec![
                ("ca 1.csv", "nom,ca\nA,1 €\n"),
                ("ca 2.csv", "nom,ca\nA,1 $\n"),
            ],
            vec!["ca_1", "ca_2"],
        ),
    ] {
        assert_eq!(names(&load_folder(&files, &[])), expected);
    }
}

#[test]
fn the_sum_of_the_other_parts_is_not_one_of_them() {
    let files = [
        ("france.csv", "article,ca\nPain,401\n"),
        ("lyon.csv", "article,ca\nPain,150\n"),
        ("nice.csv", "article,ca\nPain,251\n"),
    ];
    assert_eq!(names(&load_folder(&files, &[])), ["france", "ensemble"]);
}

#[test]
fn another_unit_or_another_kind_of_amount_is_no_new_name() {
    for [old, new] in [["CA (€)", "CA (k€)"], ["Montant HT", "Montant TTC"]] {
        let [first, second] = [old, new].map(|name| format!("client;zone;{name}\nA;Nord;12\n"));
        let read = load_folder(&[("ca 1.csv", &first), ("ca 2.csv", &second)], &[]);
        assert_eq!(
            read.table("ca")[1..],
            ["A|Nord|12||ca 1.csv", "A|Nord||12|ca 2.csv"]
        );
    }
}

#[test]
fn the_sheets_of_a_workbook_are_stacked_under_its_name() {
    let mut workbook = Workbook::new();
    for (month, amount) in [("Janvier", 10), ("Février", 20)] {
        let sheet = workbook.add_worksheet().set_name(month).unwrap();
        sheet.write_row(0, 0, ["client", "ca"]).unwrap();
        sheet.write(1, 0, "A").unwrap().write(1, 1, amount).unwrap();
    }
    let read = loaded(workbook.save_to_buffer().unwrap());
    assert_eq!(
        read.table("t"),
        [
            "client VARCHAR|ca BIGINT|feuille VARCHAR",
            "A|10|Janvier",
            "A|20|Février"
        ]
    );
}
