//! Hierarchies, summary rows, blank labels and tables side by side.

use super::*;

#[test]
fn the_heads_of_groups_are_left_out_and_their_names_are_kept() {
    let pivot = [
        "Scie|100|Nord",
        "Lime|230|Nord",
        "Scie|150|Sud",
        "Colle|320|Sud",
    ];
    for content in [
        "Article;CA\nNord;330\n  Scie;100\n  Lime;230\nSud;470\n  Scie;150\n  Colle;320\n",
        "Article;CA\n  Scie;100\n  Lime;230\nNord;330\n  Scie;150\n  Colle;320\nSud;470\n",
        "Article;CA\nTotal;800\nTotal Nord;330\nScie;100\nLime;230\nTotal Sud;470\nScie;150\nColle;320\n",
        "Nord\nArticle;CA\nScie;100\nLime;230\n\nSud\nArticle;CA\nScie;150\nColle;320\n",
        "Article;CA\nNORD;\nScie;100\nLime;230\nSUD;\nScie;150\nColle;320\n",
        "Article;CA\nNord\nScie;100\nLime;230\nS/T;330\n\nSud\nScie;150\nColle;320\nS/T;470\n",
    ] {
        let read = loaded(content);
        assert_eq!(
            read.table("t")[0],
            "Article VARCHAR|CA BIGINT|niveau_1 VARCHAR",
            "{content}"
        );
        let rows: Vec<_> = read.rows().iter().map(|row| row.to_lowercase()).collect();
        assert_eq!(rows, pivot.map(str::to_lowercase), "{content}");
    }
}

#[test]
fn figures_alone_prove_a_hierarchy_only_if_chance_is_unlikely() {
    let proven = loaded(
        "Poste;CA\nNord;334\nLille;233\nScie;101\nLime;132\nArras;101\nScie;47\nLime;54\n\
         Sud;471\nNice;300\nScie;151\nColle;149\nPau;171\nScie;70\nLime;101\nTotal général;805\n",
    );
    assert_eq!(proven.rows()[0], "Scie|101|Nord|Lille");
    assert_eq!(proven.rows()[7..], ["Lime|101|Sud|Pau"]);
    assert_eq!(proven.warnings(), [Totals, GroupRows]);

    let suspect = loaded("Zone;CA\nFrance;471\nNord;151\nSud;207\nEst;113\n");
    assert_eq!(
        (suspect.rows().len(), suspect.warnings()),
        (4, vec![MaybeTotals])
    );

    let labelled = loaded("Zone;CA\nEnsemble;710\nNord;100\nSud;250\nEst;360\n");
    assert_eq!(labelled.rows(), ["Nord|100", "Sud|250", "Est|360"]);

    let partial = loaded("Poste;CA\nVentes;900\n  dont export;300\nAchats;400\nTotal;1300\n");
    assert_eq!(
        (partial.rows().len(), partial.warnings()),
        (3, vec![PartialRows, Totals])
    );

    let payments = loaded(
        "Date;Pièce;Montant\n13/03/2024;Facture;101,25\n14/03/2024;Facture;207,14\n15/03/2024;Règlement;308,39\n\
         16/03/2024;Facture;11,17\n17/03/2024;Facture;52,13\n18/03/2024;Règlement;63,30\n",
    );
    assert_eq!(payments.rows().len(), 6);
}

#[test]
fn a_subtotal_above_its_group_passes_its_name_to_the_blank_cells() {
    let read =
        loaded("Zone;Ville;CA\nNord;;334\n;Lille;233\n;Arras;101\nSud;;471\n;Nice;300\n;Pau;171\n");
    assert_eq!(
        read.rows(),
        [
            "Nord|Lille|233",
            "Nord|Arras|101",
            "Sud|Nice|300",
            "Sud|Pau|171"
        ]
    );
}

#[test]
fn a_total_that_counts_the_subtotals_again_is_found_out() {
    let read = loaded(
        "Zone;Ville;CA\nNORD;;334\nNord;Lille;233\nNord;Arras;101\nSUD;;471\nSud;Nice;300\nSud;Pau;171\nTotal;;1610\n",
    );
    assert_eq!(
        read.rows(),
        [
            "Nord|Lille|233",
            "Nord|Arras|101",
            "Sud|Nice|300",
            "Sud|Pau|171"
        ]
    );
    assert_eq!(read.remark(TotalDiffers).unwrap().excess, -805.0);
}

#[test]
fn one_small_sum_does_not_make_a_marked_record_a_total() {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet.write_row(0, 0, ["Offre", "Abonnés"]).unwrap();
    sheet
        .write_with_format(1, 0, "Premium", &Format::new().set_bold())
        .unwrap();
    sheet.write_column(2, 0, ["Standard", "Étudiant"]).unwrap();
    sheet.write_column(1, 1, [50, 30, 20]).unwrap();
    assert_eq!(loaded(workbook.save_to_buffer().unwrap()).rows().len(), 3);

    for content in [
        "Nom;Salaire\nAnne;6000\n  Marc;3500\n  Léa;2500\nPaul;5200\n  Zoé;2900\n",
        "Fournisseur;Factures;Montant\nOrange;1;120\nEDF;2;340\nTotal;3;890\nEngie;1;75\nEsso;4;12\n",
    ] {
        let read = loaded(content);
        assert_eq!(
            (read.rows().len(), read.warnings()),
            (5, vec![MaybeTotals]),
            "{content}"
        );
    }
}

#[test]
fn the_discount_and_the_tax_of_a_quote_make_no_hierarchy() {
    let read = loaded(
        "Lot;PU;Montant\nMURS;;\nDalle;40;1200\nEnduit;12;340\nSOLS;;\nChape;9;460\n\
         ;Total HT;2000\n;Remise 5 %;-100\n;Net HT;1900\n;TVA;380\n;Total TTC;2280\n",
    );
    assert_eq!(
        read.rows(),
        [
            "Dalle|40|1200|MURS",
            "Enduit|12|340|MURS",
            "Chape|9|460|SOLS"
        ]
    );
}

#[test]
fn a_long_table_with_subtotals_above_is_read_to_its_end() {
    let mut content = "Zone;Ville;CA\n".to_owned();
    for zone in 0..700 {
        content += &format!("Z{zone};;{}\n", 3 * zone + 306);
        for town in 1..=3 {
            content += &format!("Z{zone};V{town};{}\n", zone + 100 + town);
        }
    }
    assert_eq!(loaded(content).rows().len(), 2100);
}

#[test]
fn a_workbooks_outline_and_formulas_mark_its_summary_rows() {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet
        .write_column(0, 0, ["Poste", "Nord", "A", "B", "Sud", "C", "D"])
        .unwrap();
    sheet.write(0, 1, "CA").unwrap();
    sheet.write_column(1, 1, [30, 10, 20, 20, 10, 10]).unwrap();
    sheet.group_rows(2, 3).unwrap().group_rows(5, 6).unwrap();
    let read = loaded(workbook.save_to_buffer().unwrap());
    assert_eq!(
        read.rows(),
        ["A|10|Nord", "B|20|Nord", "C|10|Sud", "D|10|Sud"]
    );

    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet
        .write_column(0, 0, ["Poste", "A", "B", "Périmètre", "Part de A"])
        .unwrap();
    sheet
        .write(0, 1, "CA")
        .unwrap()
        .write_column(1, 1, [10, 20])
        .unwrap();
    sheet
        .write(3, 1, Formula::new("SUM(B2:B3)").set_result("30"))
        .unwrap();
    sheet
        .write(4, 1, Formula::new("100*B2/B4").set_result("33"))
        .unwrap();
    let read = loaded(workbook.save_to_buffer().unwrap());
    assert_eq!(
        read.rows(),
        ["A|10|Périmètre", "B|20|Périmètre", "Part de A|33|"]
    );
    assert_eq!(read.warnings(), [MaybeTotals, GroupRows]);
}

#[test]
fn means_taxes_and_balances_are_no_records() {
    for content in [
        "Agence;CA\nA;10\nB;25\nC;16\nMoyenne;17\n",
        "Item;Amount\nA;10\nB;25\nC;15\nSubtotal;50\nVAT 20%;10\nTotal;60\n",
        "Agence;CA\nA;10\nB;25\nC;16\nMinimum;10\nMax;25\nMédiane;16\n",
        "Article;Montant\nA;10\nB;25\nC;16\nTotal HT;51\nTVA 20 %;10,2\nTotal TTC;61,2\nNet à payer;61,2\n",
        "Date;Libellé;Montant\n13/03/2024;Solde initial;1500\n14/03/2024;Loyer;-800\n\
         15/03/2024;Solde facture 12;250\n16/03/2024;Vente;40\n31/03/2024;Solde au 31 mars;990\n",
    ] {
        let read = loaded(content);
        assert_eq!(read.rows().len(), 3, "{content}");
        assert!(read.warnings().contains(&Summaries), "{content}");
    }
    for content in [
        "Taille;CA\nPetite;10\nGrande;30\nMoyenne;20\n",
        "Prénom;Note\nLéa;10\nTom;30\nMax;20\n",
        "Poste;Montant\nLoyer;10\nSalaires;35\nTVA;20\n",
    ] {
        assert_eq!(loaded(content).rows().len(), 3, "{content}");
    }
}

#[test]
fn the_rows_are_checked_against_the_files_own_total() {
    let with_total = |total| {
        loaded(format!(
            "client;ville;ca\nA;Metz;10\nB;Caen;20\nC;Nice;5\nTotal;;{total}\n"
        ))
    };
    assert_eq!(with_total("35").remark(TotalAgrees).unwrap().subject, "ca");

    let short = with_total("36,5");
    assert_eq!(
        (short.rows().len(), short.warnings()),
        (3, vec![TotalDiffers, UnprovenTotals])
    );
    assert_eq!(short.remark(TotalDiffers).unwrap().excess, -1.5);

    let by_group = loaded("zone;client;ca\nN;A;10\nN;B;20\nTotal;;30\nS;C;5\nS;D;7\nTotal;;12\n");
    assert_eq!(by_group.warnings(), [Totals]);
}

#[test]
fn each_doubtful_row_can_be_kept_or_left_out() {
    let content = "client;ca\nEsso;10\nTotal;75\nShell;20\nTotal;105\n";
    let guessed = loaded(content);
    let judged = guessed.schema.readings[0].judged_rows.iter();
    let judged: Vec<_> = judged
        .map(|row| (row.line, &*row.text, row.is_kept))
        .collect();
    assert_eq!(judged, [(3, "Total | 75", true), (5, "Total | 105", false)]);

    let keep_rows = [("Total | 75".into(), false), ("Total | 105".into(), true)].into();
    let choices = Choices {
        keep_rows,
        ..Choices::default()
    };
    let chosen = load_with(content, choices, Limits::default()).unwrap();
    assert_eq!(chosen.rows(), ["Esso|10", "Shell|20", "Total|105"]);
}

#[test]
fn labels_that_are_written_once_are_filled_down() {
    let content = "Zone;Ville;Article;CA\nNord;Lille;Scie;11\n;;Lime;23\n;Arras;Scie;47\nSud;Nice;Scie;5\n;;Lime;19\n";
    let zones_and_towns = |read: Loaded| -> Vec<String> {
        read.rows()
            .iter()
            .map(|row| row.split('|').take(2).collect())
            .collect()
    };
    assert_eq!(
        zones_and_towns(loaded(content)),
        ["NordLille", "NordLille", "NordArras", "SudNice", "SudNice"]
    );
    let choices = Choices {
        keep_blank_labels: true,
        ..Choices::default()
    };
    let kept = load_with(content, choices, Limits::default()).unwrap();
    assert_eq!(
        zones_and_towns(kept),
        ["NordLille", "", "Arras", "SudNice", ""]
    );

    // A label that comes back is written on each of its rows, so the blanks are missing values.
    let missing = loaded("Zone;Client;CA\nNord;A;11\n;B;23\nSud;C;47\n;D;5\nNord;E;19\n");
    assert_eq!(missing.rows()[1], "|B|23");
    let optional = loaded("Alerte;Article;Stock\nRupture;A;0\n;B;23\nBas;C;2\n;D;57\n");
    assert_eq!(optional.rows()[1], "|B|23");
}

#[test]
fn a_header_may_have_three_rows() {
    let read = loaded(
        "Suivi\n;2023;;;;2024;;;\n;S1;;S2;;S1;;S2;\nAgence;B;R;B;R;B;R;B;R\nBrest;1;5;3;9;5;6;2;8\nDijon;2;7;4;3;9;1;8;6\n",
    );
    let header = read.table("t").remove(0).replace(" BIGINT", "");
    assert!(
        header.starts_with("Agence VARCHAR|2023 S1 B|2023 S1 R|2023 S2 B|2023 S2 R|2024 S1 B"),
        "{header}"
    );
    assert_eq!(read.rows().len(), 2);
}

#[test]
fn tables_side_by_side_are_apart_and_still_answer_together() {
    let content = "Poste;Recette;;Nature;Dépense\nDons;350;;Loyer;800\nBuvette;410;;Repas;140\nTotal;760;;Train;90\n";
    let read = loaded(content);
    let names: Vec<_> = read
        .schema
        .tables
        .iter()
        .map(|table| &*table.name)
        .collect();
    assert_eq!(names, ["t_Poste", "t_Nature"]);
    assert_eq!(read.table("t_Poste")[1..], ["Dons|350", "Buvette|410"]);
    assert_eq!(read.rows()[2], "||Train|90");

    let spaced = loaded("Poste;2023;2024;;Écart;Part\nDons;350;410;;60;12\nRepas;140;90;;-50;7\n");
    assert_eq!(spaced.rows()[0], "Dons|350|410|60|12");
}

#[test]
fn a_title_gives_its_currency_to_the_amounts_only() {
    let read = loaded(
        "Ventes 2024\nen k€\n\nZone;Quantité;Montant;Taux;Poids\n;;;;(kg)\nNord;3;120;4;7\nSud;5;45;6;9\n",
    );
    let units = &read.schema.readings[0].units;
    let units: Vec<_> = units
        .iter()
        .map(|(name, unit)| format!("{name} {unit}"))
        .collect();
    assert_eq!(units, ["Montant k€", "Poids kg"]);
    assert_eq!(
        read.schema.tables[0].title.as_deref(),
        Some("Ventes 2024 · en k€")
    );
}

proptest! {
    #![proptest_config(seeded(60))]

    /// Nothing but their figures could make a hierarchy of these rows.
    #[test]
    fn a_list_of_names_and_amounts_loses_no_row(amounts in prop::collection::vec("[1-5]0|[1-9]", 3..14)) {
        let rows = amounts.iter().enumerate().map(|(index, amount)| format!("Client {index};{amount}\n"));
        let content = format!("client;montant\n{}", rows.collect::<String>());
        prop_assert_eq!(loaded(&content).rows().len(), amounts.len(), "{}", content);
    }

    #[test]
    fn an_indented_hierarchy_counts_each_amount_once(
        groups in prop::collection::vec(prop::collection::vec(1..500_u32, 1..5), 2..6),
        is_head_first: bool,
    ) {
        let mut content = "poste;montant\n".to_owned();
        let mut expected = Vec::new();
        for (group, amounts) in groups.iter().enumerate() {
            let mut lines: Vec<_> = amounts.iter().map(|amount| format!("  Ligne;{amount}\n")).collect();
            let place = if is_head_first { 0 } else { lines.len() };
            lines.insert(place, format!("Groupe {group};{}\n", amounts.iter().sum::<u32>()));
            content += &lines.concat();
            expected.extend(amounts.iter().map(|amount| format!("Ligne|{amount}|Groupe {group}")));
        }
        prop_assert_eq!(loaded(&content).rows(), expected, "{}", content);
    }
}

#[test]
fn a_file_of_many_batches_keeps_its_order_and_loses_only_its_totals() {
    let mut text = String::from("n;client;ville;montant\n");
    let mut expected = Vec::new();
    let mut sum = 0;
    for n in 1..=30_000 {
        let amount = n * 37 % 1000 + 1;
        let client = ["Total Énergies", "Dupont; fils", "Martin"][n % 3];
        text += &format!("{n};\"{client}\";Lyon;{amount}\n");
        expected.push(format!("{n}|{client}|Lyon|{amount}"));
        sum += amount;
        if n % 2999 == 0 {
            text += &format!("Sous-total;;;{sum}\n");
            sum = 0;
        }
    }
    let loaded = loaded(text);
    assert!(loaded.rows() == expected);
    assert_eq!(loaded.remark(RemarkKind::Totals).unwrap().count, 10);
}

#[test]
fn rows_in_a_cell_are_reported_in_a_table_that_is_far_under_another() {
    let records = "Lyon;A;12\n".repeat(40_000);
    let text = format!(
        "nom;prix\nThé;3\nMiel;4\n\nville;code;n\n{records}Nice;\"B;1\nPau;C;2\nMetz;D\";3\n"
    );
    assert!(loaded(text).remark(RemarkKind::RowsInCell).is_some());
}

#[test]
fn stray_cells_far_to_the_right_do_not_count_against_the_limit_on_columns() {
    let limits = Limits {
        max_columns: 2000,
        ..Limits::default()
    };
    let with_strays = |rows: std::ops::Range<u32>| {
        let mut workbook = rust_xlsxwriter::Workbook::new();
        let sheet = workbook.add_worksheet();
        sheet.write_row(0, 0, ["nom", "n"]).unwrap();
        sheet.write_column(1, 0, ["Thé", "Miel"]).unwrap();
        sheet.write_column(1, 1, [3, 4]).unwrap();
        for row in rows {
            sheet.write(row, 16_383, "x").unwrap();
        }
        workbook.save_to_buffer().unwrap()
    };
    for rows in [1_048_575..1_048_576, 1..2] {
        let file = with_strays(rows);
        let limited = load_with(&file, Choices::default(), limits).unwrap();
        assert_eq!(limited.table("t"), loaded(&file).table("t"));
        assert!(limited.rows()[1].starts_with("Miel|4"));
    }
    assert_eq!(
        refusal(with_strays(0..500), limits).0,
        LoadProblemKind::TooManyColumns
    );
}
