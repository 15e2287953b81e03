//! Reads CSV as people save it: with any usual separator, a title, and empty rows.

mod layout;
mod records;

use std::io::{self, Chain, Cursor, Read};
use std::path::Path;

use runsayer_job::Error;
use runsayer_record::CsvLayout;

pub(crate) use layout::TableStart;
use records::CsvRecords;
pub use records::Row;

/// How much of a file is looked at to find its separator and header.
const HEAD: u64 = 256 << 10;

/// The rows below the header that are not empty.
pub struct Table<R: Read> {
    delimiter: u8,
    header: Row,
    start: TableStart,
    /// Cells are padded with spaces, as in `a, b`.
    padded: bool,
    records: CsvRecords<Chain<Cursor<Vec<u8>>, R>>,
}

impl<R: Read> Table<R> {
    /// A table whose columns may have any names.
    pub fn with_header(path: &Path, text: R) -> Result<Self, Error> {
        Self::open(path, text, layout::any_header)
    }

    /// `find_start` is shown the first rows as each separator splits them. Where it finds nothing,
    /// the separator is a comma and the first row is the header.
    pub(crate) fn open(
        path: &Path,
        mut text: R,
        find_start: impl Fn(&[Row]) -> Option<TableStart>,
    ) -> Result<Self, Error> {
        let mut head = Vec::new();
        io::copy(&mut text.by_ref().take(HEAD), &mut head).map_err(Error::reading(path))?;
        let stated = layout::take_stated_delimiter(&mut head);
        let terminator =
            if head.contains(&b'\r') && !head.contains(&b'\n') { b'\r' } else { b'\n' };
        let delimiters = stated.as_ref().map_or(layout::DELIMITERS, std::slice::from_ref);
        // The last of equal maxima wins, so the usual separators go last.
        let starts = delimiters.iter().rev().filter_map(|&delimiter| {
            let rows = CsvRecords::new(path.into(), head.as_slice(), delimiter, terminator);
            let rows: Vec<_> = rows.map_while(Result::ok).take(200).collect();
            Some((delimiter, find_start(&rows)?))
        });
        let (delimiter, start) = starts
            .max_by_key(|(_, start)| start.fit)
            .unwrap_or((delimiters[0], TableStart::default()));
        let records =
            CsvRecords::new(path.into(), Cursor::new(head).chain(text), delimiter, terminator);
        let mut table = Self { delimiter, header: Row::default(), start, padded: false, records };
        for _ in 0..start.title_rows + usize::from(!start.headless) {
            table.header = table.next().transpose()?.unwrap_or_default();
        }
        table.padded = table.header.cells.iter().skip(1).any(|name| name.starts_with(' '));
        table.records.keeps_empty_strings = table.header.cells.len() == 1;
        trim(&mut table.header);
        Ok(table)
    }

    pub fn delimiter(&self) -> u8 {
        self.delimiter
    }

    pub fn header(&self) -> &Row {
        &self.header
    }

    pub(crate) fn is_headless(&self) -> bool {
        self.start.headless
    }

    /// The header's line, if something above it was passed over.
    pub fn header_below_title(&self) -> Option<u64> {
        (self.start.title_rows > 0).then_some(self.header.line)
    }
}

impl<R: Read> Iterator for Table<R> {
    type Item = Result<Row, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut row = self.records.next()?;
        if let (Ok(row), true) = (&mut row, self.padded) {
            trim(row);
        }
        Some(row)
    }
}

/// How a table is written, from its start. It need not be UTF-8.
pub fn layout_of(text: &[u8]) -> CsvLayout {
    let head = String::from_utf8_lossy(&text[..text.len().min(HEAD as usize)]);
    let usual = CsvLayout { delimiter: layout::DELIMITERS[0], header_line: 1, is_padded: false };
    Table::with_header(Path::new(""), head.as_bytes()).map_or(usual, |table| CsvLayout {
        delimiter: table.delimiter,
        header_line: table.header.line,
        is_padded: table.padded,
    })
}

fn trim(row: &mut Row) {
    row.cells.iter_mut().for_each(|cell| *cell = cell.trim().to_owned());
}
