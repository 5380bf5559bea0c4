//! Writes a run of a report for Excel: a sheet for each block, with its tables and a chart of Excel's own.

use rust_xlsxwriter::{
    Chart, ChartLegendPosition, ChartType, ColNum, Color, Format, FormatAlign, RowNum, Workbook,
    Worksheet, XlsxError,
};

use super::chart::{ChartGrid, Charts, GridSource};
use super::xlsx::{MAX_CELL_BYTES, number_pattern, write_table};
use super::{Translator, markdown};
use crate::domain::text::clip;
use crate::domain::{Basis, ChartKind, Run, RunBlock, RunContent, RunResults, Step, Turn};

/// Excel allows 31, and none of these characters.
const MAX_NAME_CHARACTERS: usize = 31;
const REFUSED_IN_NAME: [char; 8] = ['[', ']', ':', '*', '?', '/', '\\', '\''];
/// A paragraph is spread over this many columns, which hold about this many characters.
const PARAGRAPH_COLUMNS: ColNum = 6;
const CHARACTERS_IN_LINE: usize = 80;
const LINE_HEIGHT: f64 = 15.0;
const MAX_ROW_HEIGHT: f64 = 409.0;
const TITLE_SIZE: u8 = 14;
/// In pixels, and in rows.
const CHART_SIZE: (u32, u32) = (720, 360);
const CHART_ROWS: RowNum = 19;

pub fn write(results: &RunResults, t: Translator) -> Result<Vec<u8>, XlsxError> {
    let mut workbook = Workbook::new();
    for (index, (block, turn)) in results.blocks().enumerate() {
        let name = sheet_name(index, &block.title);
        let sheet = workbook.add_worksheet().set_name(&name)?;
        sheet.set_print_fit_to_pages(1, 0).set_landscape();
        Sheet {
            sheet,
            name,
            row: 0,
            t,
        }
        .write_block(&results.run, block, turn)?;
    }
    workbook.save_to_buffer()
}

/// Its number keeps it distinct.
fn sheet_name(index: usize, title: &str) -> String {
    let name = format!(
        "{} {}",
        index + 1,
        title
            .replace(REFUSED_IN_NAME, " ")
            .replace(char::is_control, " ")
    );
    let mut length = 0;
    let fits = |letter: &char| {
        length += letter.len_utf16();
        length <= MAX_NAME_CHARACTERS
    };
    name.chars()
        .take_while(fits)
        .collect::<String>()
        .trim_end()
        .into()
}

struct Sheet<'a> {
    sheet: &'a mut Worksheet,
    name: String,
    /// The first that is still empty.
    row: RowNum,
    t: Translator,
}

impl Sheet<'_> {
    fn write_block(
        &mut self,
        run: &Run,
        block: &RunBlock,
        turn: Option<&Turn>,
    ) -> Result<(), XlsxError> {
        let t = self.t;
        let (soft, warning) = (
            Format::new().set_font_color(Color::Gray),
            Format::new().set_font_color(Color::Brown).set_bold(),
        );
        self.sheet.write_string_with_format(
            0,
            0,
            &block.title,
            &Format::new().set_bold().set_font_size(TITLE_SIZE),
        )?;
        self.row = 1;
        let origin: Vec<_> = [t.run_title(run), t.run_origin(run)]
            .into_iter()
            .chain(t.block_periods(block))
            .collect();
        self.paragraph(&origin.join(" · "), &soft)?;
        if let RunContent::Text(text) = &block.content {
            return self.paragraph(&markdown::to_plain_text(text), &Format::new());
        }
        if let Some(notice) = t.block_problem(block, turn) {
            return self.paragraph(&notice.in_full(), &warning);
        }
        let Some(turn) = turn else {
            return Ok(());
        };
        if turn.answer.basis != Basis::Table {
            self.paragraph(
                &markdown::to_plain_text(&t.marked_answer(&turn.answer)),
                &Format::new(),
            )?;
        }
        let cautions = turn
            .answer
            .cautions
            .iter()
            .map(|caution| t.caution(turn, caution));
        for caution in t.run_warning(run).into_iter().chain(cautions) {
            self.sheet.set_tab_color(Color::Orange);
            self.paragraph(&format!("{} {caution}", t.get("caution")), &warning)?;
        }
        for (_, step) in turn.cited_steps() {
            self.row += 1;
            self.write_result(step)?;
            let mut lines = t.cuts(step, step.table.rows.len(), MAX_CELL_BYTES);
            lines.extend(t.scope(step));
            self.paragraph(&lines.join("\n"), &soft)?;
        }
        Ok(())
    }

    /// Excel does not make a merged cell taller by itself.
    fn paragraph(&mut self, text: &str, format: &Format) -> Result<(), XlsxError> {
        let wrapped = format.clone().set_text_wrap().set_align(FormatAlign::Top);
        let lines: usize = text
            .lines()
            .map(|line| 1 + line.chars().count() / CHARACTERS_IN_LINE)
            .sum();
        self.sheet.merge_range(
            self.row,
            0,
            self.row,
            PARAGRAPH_COLUMNS,
            &clip(text, MAX_CELL_BYTES),
            &wrapped,
        )?;
        self.sheet.set_row_height(
            self.row,
            (lines.max(1) as f64 * LINE_HEIGHT).min(MAX_ROW_HEIGHT),
        )?;
        self.row += 1;
        Ok(())
    }

    /// Its chart, and its table under that.
    fn write_result(&mut self, step: &Step) -> Result<(), XlsxError> {
        if step.nothing_matched {
            return self.paragraph(&self.t.get("no-rows"), &Format::new());
        }
        let charts = Charts::of(step, self.t);
        let grid = charts.grid();
        let chart_row = self.row;
        let top = chart_row + grid.as_ref().map_or(0, |_| CHART_ROWS);
        let table = &step.table;
        write_table(
            self.sheet,
            top,
            &table.columns,
            Some(charts.fields()),
            table.rows.iter().cloned(),
            self.t,
        )?;
        self.row = top + 1 + table.rows.len() as RowNum;
        let Some(grid) = grid else {
            return Ok(());
        };
        let field = &charts.fields()[grid.measure];
        let pattern = number_pattern(field).unwrap_or_else(|| "General".into());
        let (axis, measures, count) = match &grid.source {
            GridSource::Columns { axis, measures } => (*axis, measures.clone(), table.rows.len()),
            // A chart needs its series side by side, so they are written again beside the table.
            GridSource::Pivot { names, series } => {
                let left = table.columns.len() + 1;
                self.write_pivot(top, left as ColNum, names, series, &pattern)?;
                (
                    left,
                    (left + 1..=left + series.len()).collect(),
                    names.len(),
                )
            }
        };
        let mut chart = empty_chart(&grid, &pattern, measures.len());
        let cells = |column: usize| {
            (
                self.name.as_str(),
                top + 1,
                column as ColNum,
                top + count as RowNum,
                column as ColNum,
            )
        };
        for column in measures {
            chart
                .add_series()
                .set_name((self.name.as_str(), top, column as ColNum))
                .set_categories(cells(axis))
                .set_values(cells(column));
        }
        self.sheet.insert_chart(chart_row, 0, &chart)?;
        Ok(())
    }

    fn write_pivot(
        &mut self,
        top: RowNum,
        left: ColNum,
        names: &[String],
        series: &[(String, Vec<Option<f64>>)],
        pattern: &str,
    ) -> Result<(), XlsxError> {
        let (bold, number) = (
            Format::new().set_bold(),
            Format::new().set_num_format(pattern),
        );
        for (row, name) in (top + 1..).zip(names) {
            self.sheet
                .write_string(row, left, clip(name, MAX_CELL_BYTES))?;
        }
        for (column, (name, values)) in (left + 1..).zip(series) {
            self.sheet
                .write_string_with_format(top, column, clip(name, MAX_CELL_BYTES), &bold)?;
            for (row, value) in (top + 1..)
                .zip(values)
                .filter_map(|(row, value)| Some((row, (*value)?)))
            {
                self.sheet
                    .write_number_with_format(row, column, value, &number)?;
            }
        }
        self.sheet
            .set_column_range_width(left, left + series.len() as ColNum, 18)?;
        Ok(())
    }
}

/// Excel's own waterfall and heat map cannot be written, so those are drawn as plain bars or lines.
fn empty_chart(grid: &ChartGrid, pattern: &str, series_count: usize) -> Chart {
    let kind = match (grid.kind, grid.is_over_time) {
        (ChartKind::Scatter, _) => ChartType::Scatter,
        (ChartKind::Line | ChartKind::Years, _) | (ChartKind::Heatmap, true) => ChartType::Line,
        (ChartKind::StackedBar, true) => ChartType::ColumnStacked,
        (ChartKind::StackedBar, false) => ChartType::BarStacked,
        (_, true) => ChartType::Column,
        (_, false) => ChartType::Bar,
    };
    let mut chart = Chart::new(kind);
    chart.set_width(CHART_SIZE.0).set_height(CHART_SIZE.1);
    // A title that reads like a reference to cells would be taken for one.
    chart
        .title()
        .set_name(grid.title.replace(['=', '!'], " ").as_str());
    if matches!(kind, ChartType::Bar | ChartType::BarStacked) {
        // The first row goes on top, as on the page.
        chart.x_axis().set_reverse();
    }
    chart.y_axis().set_num_format(pattern.replace(".00", ""));
    match series_count {
        1 => chart.legend().set_hidden(),
        _ => chart.legend().set_position(ChartLegendPosition::Bottom),
    };
    chart
}
