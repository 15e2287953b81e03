//! Rows, from CSV or from JSON, as a small table.

use std::collections::HashSet;
use std::path::Path;

use console::{Alignment, measure_text_width, pad_str};
use runsayer_files::table::Table;
use runsayer_trace::typed_json::TYPE;
use serde::Serialize;
use serde_json::Value as Json;

use crate::excerpt::ExcerptLimits;
use crate::notation::WrittenValue;
use crate::{escape, words};

/// Of a longer text, only the start is read.
const MOST_BYTES: usize = 256 << 10;
const LONGEST_NAME: usize = 60;
/// In a table that is too wide for the screen, and has several rows.
const WIDEST_CELL: usize = 32;
const GAP: &str = "  ";

/// Its cells are safe for a terminal.
#[derive(Serialize)]
pub(crate) struct SmallTable {
    header: Vec<String>,
    rows: Vec<Vec<String>>,
    /// By column: whether it has only numbers.
    numeric: Vec<bool>,
    /// How many rows follow these.
    more: usize,
}

impl SmallTable {
    fn new(header: Vec<String>, rows: Vec<Vec<String>>, more: usize) -> Self {
        let is_numeric = |column: usize| {
            let cells = rows.iter().map(|row| &row[column]);
            let mut filled = cells.filter(|cell| !cell.is_empty() && *cell != "null").peekable();
            filled.peek().is_some() && filled.all(|cell| is_number(cell))
        };
        Self { numeric: (0..header.len()).map(is_numeric).collect(), header, rows, more }
    }

    /// From an object by column, or a list of those.
    pub fn of_json(json: &Json) -> Option<Self> {
        let rows = json.as_array().map_or(std::slice::from_ref(json), Vec::as_slice);
        let rows = rows.iter().map(|row| row.as_object().filter(|row| !row.contains_key(TYPE)));
        let rows: Vec<_> = rows.collect::<Option<_>>()?;
        let mut seen = HashSet::new();
        let names = Vec::from_iter(
            rows.iter().flat_map(|row| row.keys()).filter(|&name| seen.insert(name)),
        );
        let text = |json: &Json| match json {
            Json::String(text) if !text.is_empty() && text != "null" => cell(text),
            _ => WrittenValue::of(json).whole(),
        };
        let cells = rows.iter().map(|row| {
            names.iter().map(|&name| row.get(name).map(text).unwrap_or_default()).collect()
        });
        let header = Vec::from_iter(names.iter().map(|name| cell(name)));
        (!header.is_empty()).then(|| Self::new(header, cells.collect(), 0))
    }

    /// None unless the text is plainly a table. A title, an empty line or a ragged row may be the
    /// very fault to be judged, and a table would hide it.
    pub fn of_csv(bytes: &[u8]) -> Option<Self> {
        let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
        let read = match bytes.get(..MOST_BYTES) {
            Some(start) => start.iter().rposition(|&byte| byte == b'\n')? + 1,
            None => bytes.len(),
        };
        let text = str::from_utf8(&bytes[..read]).ok()?;
        let table = Table::with_header(Path::new(""), text.as_bytes()).ok()?;
        let (header, delimiter) = (table.header().cells.clone(), char::from(table.delimiter()));
        let is_name = |(column, name): (usize, &String)| {
            name.starts_with(|c: char| c.is_alphabetic() || c == '_') && name.len() <= LONGEST_NAME
                || column == 0 && name.is_empty()
        };
        let is_padded = text.lines().next()?.contains(&format!("{delimiter} "));
        if header.len() < 2 || is_padded || !header.iter().enumerate().all(is_name) {
            return None;
        }
        let rows =
            table.map(|row| row.ok().map(|row| row.cells).filter(|row| row.len() == header.len()));
        let rows: Vec<_> = rows.collect::<Option<_>>()?;
        let breaks: usize = rows.iter().flatten().map(|cell| cell.matches('\n').count()).sum();
        let is_evident = header.len() > 2 || rows.iter().flatten().any(|cell| is_number(cell));
        if rows.is_empty() || !is_evident || text.lines().count() != 1 + rows.len() + breaks {
            return None;
        }
        let safe = |row: &Vec<String>| row.iter().map(|text| cell(text)).collect();
        let more = bytes[read..].split_inclusive(|&byte| byte == b'\n').count();
        Some(Self::new(safe(&header), rows.iter().map(safe).collect(), more))
    }

    /// With its first rows, as far as they take about so many bytes. None if not even one does.
    pub fn start(&self, bytes: usize) -> Option<Self> {
        let size = |row: &Vec<String>| row.iter().map(|cell| cell.len() + 3).sum::<usize>();
        let mut left = bytes.checked_sub(size(&self.header))?;
        let rows = self.rows.iter().map_while(|row| {
            left = left.checked_sub(size(row))?;
            Some(row.clone())
        });
        let rows = Vec::from_iter(rows);
        let more = self.more + self.rows.len() - rows.len();
        let (header, numeric) = (self.header.clone(), self.numeric.clone());
        (!rows.is_empty()).then_some(Self { header, rows, numeric, more })
    }

    /// The columns that do not fit beside the others go on below them.
    pub fn lines(&self, limits: &ExcerptLimits) -> Vec<String> {
        let is_whole = limits.lines == usize::MAX;
        let rows = &self.rows[..self.rows.len().min(limits.lines)];
        let widths = |most: usize| {
            let width = |column: usize| {
                let cells = rows.iter().chain([&self.header]).map(|row| &row[column]);
                cells.map(|cell| measure_text_width(cell)).max().unwrap_or(0).min(most)
            };
            Vec::from_iter((0..self.header.len()).map(width))
        };
        let is_tight =
            rows.len() > 1 && !is_whole && bands(&widths(limits.columns), limits.columns).len() > 1;
        let widths =
            widths(if is_tight { WIDEST_CELL.min(limits.columns) } else { limits.columns });
        let mut bands = bands(&widths, limits.columns);
        let rows = &rows[..rows.len().min((limits.lines / bands.len()).max(2))];
        // To judge a row one needs all of its columns, so they get more than their share.
        bands.truncate((limits.lines.saturating_mul(3) / (rows.len() + 1)).max(1));

        let (mut lines, mut is_cut) = (Vec::new(), false);
        for band in &bands {
            let has_gap = !lines.is_empty();
            lines.extend(has_gap.then(String::new));
            for row in [&self.header].into_iter().chain(rows) {
                let cells = band.clone().map(|column| {
                    let side =
                        if self.numeric[column] { Alignment::Right } else { Alignment::Left };
                    let (text, width) = (&row[column], widths[column]);
                    let is_long = !is_whole && measure_text_width(text) > width;
                    is_cut |= is_long;
                    // Characters that take no column must not make a line endless.
                    let text =
                        if is_whole { text.clone() } else { escape::clipped(text, 4 * width + 4) };
                    pad_str(&text, width, side, is_long.then_some("…")).into_owned()
                });
                lines.push(Vec::from_iter(cells).join(GAP).trim_end().to_owned());
            }
        }
        let columns = self.header.len() - bands.last().map_or(0, |band| band.end);
        let left_out =
            [(self.rows.len() - rows.len() + self.more, "more row"), (columns, "more column")];
        let left_out = left_out.into_iter().filter(|&(count, _)| count > 0);
        let left_out = Vec::from_iter(left_out.map(|(count, noun)| words::count(count, noun)));
        if !left_out.is_empty() {
            lines.push(format!("… {}; {} has them", left_out.join(" and "), limits.elsewhere));
        } else if is_cut {
            lines.push(format!("… {} has the whole of each cell", limits.elsewhere));
        }
        lines
    }
}

/// The columns that fit beside each other, in turn.
fn bands(widths: &[usize], room: usize) -> Vec<std::ops::Range<usize>> {
    let (mut bands, mut used) = (Vec::<std::ops::Range<usize>>::new(), 0);
    for (column, &width) in widths.iter().enumerate() {
        match bands.last_mut().filter(|_| used + GAP.len() + width <= room) {
            Some(band) => (band.end, used) = (column + 1, used + GAP.len() + width),
            None => {
                bands.push(column..column + 1);
                used = width;
            }
        }
    }
    bands
}

/// In quotes where its ends, or what is spelled out in it, would be unclear.
fn cell(text: &str) -> String {
    match text.trim() == text && !text.contains(GAP) && escape::line(text) == text {
        true => text.to_owned(),
        false => WrittenValue::of(&text.into()).whole(),
    }
}

fn is_number(cell: &str) -> bool {
    cell.replace(',', ".").parse::<f64>().is_ok()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::excerpt::SCREENFUL;

    #[test]
    fn csv_is_a_table_however_it_was_saved() {
        for text in
            ["id,qty\na ,5\nb,100\n", "\u{feff}id;qty\r\na ;5\r\nb;100", "id\tqty\na \t5\nb\t100\n"]
        {
            let lines = SmallTable::of_csv(text.as_bytes()).unwrap().lines(&SCREENFUL);
            assert_eq!(lines, ["id    qty", "\"a \"    5", "b     100"]);
        }
    }

    #[test]
    fn text_that_a_table_would_misrepresent_stays_text() {
        let texts = [
            "Hello, Ada\nBye, 2\n",
            "a,b\n1,2\n\n3,4\n",
            "a,b\n1,2,3\n",
            "1,2\n3,4\n",
            "Title\na,b\n1,2\n3,4\n",
            "a,b,c\n",
        ];
        for text in texts {
            assert!(SmallTable::of_csv(text.as_bytes()).is_none(), "{text:?}");
        }
    }

    proptest! {
        #[test]
        fn a_table_fits_the_screen_and_has_every_cell_or_says_what_is_missing(
            rows in prop::collection::vec(prop::collection::vec("[a-z価\x1b]{1,50}", 6), 1..9),
            columns in 20..120_usize,
        ) {
            let row = |cells: &Vec<String>| Json::from_iter("abcdef".chars().zip(cells.iter().cloned()));
            let table = SmallTable::of_json(&rows.iter().map(row).collect()).unwrap();
            let mut lines = table.lines(&ExcerptLimits { lines: 5, columns, ..SCREENFUL });
            let note = lines.pop_if(|last| last.contains("`show --all`"));
            prop_assert!(lines.iter().all(|line| measure_text_width(line) <= columns), "{lines:#?}");
            let text = lines.concat();
            prop_assert!(!text.contains('\x1b'));
            prop_assert!(note.is_some() || table.rows.iter().flatten().all(|cell| text.contains(cell)));
        }
    }
}
