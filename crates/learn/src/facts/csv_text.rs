//! Tells whether an input or output is CSV with a header, and reads its columns.
//!
//! Nobody has said that the text is a table, so the header must be evident from the rows below it.

use csv::{ReaderBuilder, StringRecord, Trim};
use runsayer_trace::Value;
use rustc_hash::FxHashSet;

use super::columns::{ColumnSampler, DocumentTable, MOST_COLUMNS};
use super::tokens::{form, tokens};
use super::written_values::cell_value;

/// The most usual last, since the last of equal maxima wins.
const DELIMITERS: [u8; 4] = [b'|', b'\t', b';', b','];
const LONGEST_TITLE: usize = 10;
const LONGEST_NAME: usize = 64;
const MOST_WORDS_OF_A_NAME: usize = 6;
/// So many rows decide whether the first is a header.
const DECIDING_ROWS: usize = 40;
const WORDS_FOR_NULL: [&str; 5] = ["na", "n/a", "null", "none", "nan"];

pub(super) struct CsvLayout {
    delimiter: u8,
    /// Cells are padded with spaces, as in `a, b`.
    is_padded: bool,
    /// How many rows come before the first of data, not counting empty ones.
    head_rows: usize,
    names: Vec<String>,
}

impl CsvLayout {
    pub fn find(text: &str) -> Option<Self> {
        let start =
            || text.split(['\n', '\r']).filter(|line| !line.is_empty()).take(LONGEST_TITLE + 1);
        start().nth(1)?;
        let is_near_the_top =
            |delimiter: &u8| start().any(|line| line.contains(char::from(*delimiter)));
        let layouts = DELIMITERS.into_iter().filter(is_near_the_top);
        let layouts = layouts.filter_map(|delimiter| Self::with_delimiter(text, delimiter));
        layouts.max_by_key(|layout| layout.names.len())
    }

    fn with_delimiter(text: &str, delimiter: u8) -> Option<Self> {
        let mut rows = records(text, delimiter, Trim::None);
        let is_wide = |(_, row): &(usize, StringRecord)| width(row) > 1;
        let (title_rows, header) =
            rows.by_ref().enumerate().take(LONGEST_TITLE + 1).find(is_wide)?;
        let names = header.iter().take(width(&header)).map(|name| name.trim().to_owned());
        let is_padded = header.iter().skip(1).any(|name| name.starts_with(' '));
        let layout =
            Self { delimiter, is_padded, head_rows: title_rows + 1, names: names.collect() };
        (layout.has_names() && layout.is_evident(rows.take(DECIDING_ROWS).collect(), header.len()))
            .then_some(layout)
    }

    /// The first may be empty, as it is above an index.
    fn has_names(&self) -> bool {
        let named = &self.names[usize::from(self.names[0].is_empty())..];
        named.iter().all(|name| is_name(name)) && FxHashSet::from_iter(named).len() == named.len()
    }

    fn is_evident(&self, mut rows: Vec<StringRecord>, cells: usize) -> bool {
        let all = rows.len();
        rows.retain(|row| (self.names.len()..=cells).contains(&row.len()));
        // A comma and a space are as likely to be prose.
        if rows.len() * 2 < all || rows.len() < 1 + usize::from(self.is_padded) {
            return false;
        }
        let (mut unlike_text, mut has_typed_column) = (0, false);
        for (position, name) in self.names.iter().enumerate() {
            let cells = rows.iter().map(|row| row[position].trim());
            let cells = Vec::from_iter(cells.filter(|cell| !cell.is_empty()));
            if name.is_empty() || cells.is_empty() {
                continue;
            }
            let is_typed = |cell: &&&str| {
                self.value(cell).as_text().is_none()
                    || cell.bytes().all(|byte| byte.is_ascii_digit())
            };
            has_typed_column |= cells.iter().filter(is_typed).count() * 2 > cells.len();
            unlike_text += usize::from(cells.iter().all(|cell| outline(cell) != outline(name)));
        }
        has_typed_column || !self.is_padded && rows.len() > 1 && unlike_text * 2 >= self.names.len()
    }

    /// Unless `is_whole`, the text ends anywhere.
    pub fn read(&self, text: &str, is_whole: bool) -> DocumentTable {
        let text =
            if is_whole { text } else { text.rsplit_once('\n').map_or(text, |(lines, _)| lines) };
        let mut samplers =
            Vec::from_iter(self.names.iter().take(MOST_COLUMNS).map(|_| ColumnSampler::default()));
        let trim = if self.is_padded { Trim::All } else { Trim::None };
        let mut rows = 0;
        // A line without a separator is a note, such as a total below the table.
        for row in
            records(text, self.delimiter, trim).skip(self.head_rows).filter(|row| row.len() > 1)
        {
            rows += 1;
            for (sampler, cell) in samplers.iter_mut().zip(row.iter().chain(std::iter::repeat("")))
            {
                sampler.add(cell, || self.value(cell));
            }
        }
        let named = self.names.iter().zip(samplers).filter(|(name, _)| !name.is_empty());
        let columns = named.map(|(name, sampler)| sampler.finish(name)).collect();
        DocumentTable { rows: is_whole.then_some(rows), columns }
    }

    fn value(&self, cell: &str) -> Value {
        // Where semicolons separate cells, a comma is the decimal mark.
        let with_point = (self.delimiter == b';' && cell.contains(','))
            .then(|| cell_value(&cell.replacen(',', ".", 1)));
        with_point.filter(|value| value.number().is_some()).unwrap_or_else(|| cell_value(cell))
    }
}

/// Those that are not empty.
fn records(text: &str, delimiter: u8, trim: Trim) -> impl Iterator<Item = StringRecord> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(delimiter).trim(trim);
    let reader = builder.from_reader(text.trim_start_matches('\u{feff}').as_bytes());
    reader.into_records().map_while(Result::ok).filter(|row| width(row) > 0)
}

/// Without the empty cells at its end.
fn width(row: &StringRecord) -> usize {
    (0..row.len()).rfind(|&position| !row[position].trim().is_empty()).map_or(0, |last| last + 1)
}

fn is_name(text: &str) -> bool {
    let is_allowed =
        |letter: char| letter.is_alphanumeric() || " _-./()[]%#$€£°:?".contains(letter);
    text.starts_with(|first: char| first.is_alphabetic() || "_#%".contains(first))
        && text.len() <= LONGEST_NAME
        && text.split(' ').count() <= MOST_WORDS_OF_A_NAME
        && text.chars().all(is_allowed)
        && text.matches(['(', '[']).count() == text.matches([')', ']']).count()
        && cell_value(text).as_text().is_some()
        && !WORDS_FOR_NULL.iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// What a name would share with the cells below it, were it one of them: the case of its first
/// two letters, and whether it has a digit or a mark that names lack.
fn outline(text: &str) -> [bool; 4] {
    let is_capital = |position| text.chars().nth(position).is_some_and(char::is_uppercase);
    let has = |test: fn(&str) -> bool| tokens(text).map(form).any(test);
    [is_capital(0), is_capital(1), has(|form| form == "9"), has(|form| "@/:.".contains(form))]
}
