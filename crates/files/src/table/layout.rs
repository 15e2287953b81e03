//! Finds a table's separator, and where its header is.

use super::Row;

/// The most usual first.
pub(super) const DELIMITERS: &[u8] = b",;\t|";

const LONGEST_TITLE: usize = 10;

/// Where a table starts when it is split with some separator.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TableStart {
    pub title_rows: usize,
    /// The first row after the title is data.
    pub headless: bool,
    /// The separator with the greatest fit is taken.
    pub fit: (usize, usize),
}

/// Blanks a first line such as `sep=;`, which tells spreadsheets the separator, and returns that.
pub(super) fn take_stated_delimiter(head: &mut Vec<u8>) -> Option<u8> {
    let &[b's', b'e', b'p', b'=', delimiter, b'\r' | b'\n', ..] = head.as_slice() else {
        return None;
    };
    head.drain(..5);
    Some(delimiter)
}

/// The header is the first row that is as wide as most rows are. What is above it must look like
/// a title, and then it must look like names; else a ragged table would lose rows in silence.
pub(super) fn any_header(rows: &[Row]) -> Option<TableStart> {
    let is_filled = |cell: &String| !cell.trim().is_empty();
    let width = |row: &Row| row.cells.iter().rposition(is_filled).map_or(0, |last| last + 1);
    let with_width = |wanted| rows.iter().filter(|row| width(row) == wanted).count();
    let usual = rows.iter().map(width).max_by_key(|&width| (with_width(width), width))?;
    let title_rows = rows.iter().position(|row| width(row) >= usual)?;
    let (title, table) = rows.split_at(title_rows);
    let header = &table[0];
    let is_name = |cell: &String| {
        let cell = cell.trim();
        cell.is_empty() || cell.starts_with(|c: char| c.is_alphabetic() || c == '_')
    };
    let is_set_apart = title.last().is_some_and(|last| header.line > last.line + 1);
    let looks_titled = title.len() <= LONGEST_TITLE
        && table.len() > 1
        && header.cells.iter().all(is_name)
        && (is_set_apart
            || title.iter().all(|row| width(row) == 1 || row.cells[0].starts_with('#')));
    let (title_rows, header) = if looks_titled { (title_rows, header) } else { (0, &rows[0]) };
    let fitting = rows.iter().filter(|row| row.cells.len() == header.cells.len()).count();
    let fit = (fitting, header.cells.len());
    (header.cells.len() > 1).then_some(TableStart { title_rows, headless: false, fit })
}
