//! A table as CSV, JSON Lines or a JSON array, of which only the wanted rows are turned into JSON.

use std::borrow::Cow;
use std::fmt;
use std::io::{Cursor, SeekFrom};

use bstr::ByteSlice;
use csv::{ByteRecord, Position, Reader, ReaderBuilder};
use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value as Json};

/// The most bytes of a table that is split into rows.
pub const TABLE_LIMIT: usize = 2 << 30;

/// How a CSV file is written.
#[derive(Clone, Copy, Debug)]
pub struct CsvLayout {
    pub delimiter: u8,
    /// Counted from 1.
    pub header_line: u64,
    /// Cells have spaces around them, as in `a, b`.
    pub is_padded: bool,
}

/// Finds the layout from the start of a file.
pub type FindLayout = fn(&[u8]) -> CsvLayout;

#[derive(Debug, thiserror::Error)]
pub enum BadTable {
    #[error("is empty")]
    Empty,
    #[error("is {0}, and only CSV, JSON Lines and a JSON array can be split into rows")]
    Format(&'static str),
    #[error("is not JSON Lines or a JSON array of objects: {0}")]
    Json(#[from] serde_json::Error),
}

pub struct RowTable<'t> {
    text: Cow<'t, [u8]>,
    /// From the header on.
    start: usize,
    csv: Option<CsvLayout>,
    /// For JSON: those that a scan has met.
    pub columns: Vec<String>,
}

/// A row's cells, each with its column's number, and whether JSON has it as a string.
pub type Cells<'c> = &'c mut dyn Iterator<Item = (usize, &'c [u8], bool)>;

impl<'t> RowTable<'t> {
    pub fn new(bytes: &'t [u8], find_layout: FindLayout) -> Result<Self, BadTable> {
        let text = as_text(bytes)?;
        let mut table = Self { text, start: 0, csv: None, columns: Vec::new() };
        match table.text.trim_ascii_start() {
            [] => return Err(BadTable::Empty),
            [b'{', ..] => return Ok(table),
            [b'[', rest @ ..] if matches!(rest.trim_ascii_start(), [b'{' | b']', ..]) => {
                return Ok(table);
            }
            _ => {}
        }
        let layout = find_layout(&table.text);
        let terminator = if table.text.contains(&b'\n') { b'\n' } else { b'\r' };
        let above = table.text.split_inclusive(|&byte| byte == terminator);
        table.start =
            above.take(layout.header_line.saturating_sub(1) as usize).map(<[u8]>::len).sum();
        table.csv = Some(layout);
        let mut header = ByteRecord::new();
        next_record(&mut table.reader(layout, 1 << 12), &mut header);
        for name in header.iter().map(|name| name.trim_ascii().to_str_lossy()) {
            let numbered = (1..).map(|number| format!("{name}.{number}"));
            let mut names = [name.to_string()].into_iter().chain(numbered);
            table.columns.extend(names.find(|name| !table.columns.contains(name)));
        }
        Ok(table)
    }

    pub fn size(&self) -> usize {
        self.text.len()
    }

    fn reader(&self, layout: CsvLayout, buffer: usize) -> Reader<Cursor<&[u8]>> {
        let mut builder = ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(layout.delimiter);
        builder.buffer_capacity(buffer).from_reader(Cursor::new(&self.text[self.start..]))
    }

    /// A first column without a name is pandas' or R's count of the rows. It would make every row
    /// after a lost one differ.
    fn first_column(&self) -> usize {
        usize::from(self.csv.is_some() && self.columns.len() > 1 && self.columns[0].is_empty())
    }

    /// Visits each row, with its place and the names of the columns so far.
    pub fn scan(&mut self, mut visit: impl FnMut(u64, &[String], Cells)) -> Result<(), BadTable> {
        if let Some(layout) = self.csv {
            let (mut reader, mut record) = (self.reader(layout, 1 << 16), ByteRecord::new());
            next_record(&mut reader, &mut record);
            while next_record(&mut reader, &mut record) {
                // A line without a separator is a remark, such as a count at the end.
                let is_remark = record.len() == 1 && self.columns.len() > 1;
                if !is_remark && !record.as_slice().trim_ascii().is_empty() {
                    let place = record.position().map_or(0, Position::byte);
                    let cells = record.iter().enumerate().skip(self.first_column());
                    visit(place, &self.columns, &mut cells.map(|(at, cell)| (at, cell, false)));
                }
            }
            return Ok(());
        }
        let (text, columns) = (&self.text[..], &mut self.columns);
        let mut row = |raw: &RawValue| -> Result<(), BadTable> {
            let JsonRow(fields) = serde_json::from_str(raw.get())?;
            let mut cells = Vec::with_capacity(fields.len());
            for (at, (Text(name), value)) in fields.into_iter().enumerate() {
                let usual = columns.get(at).filter(|known| **known == name).map(|_| at);
                let column = usual.or_else(|| columns.iter().position(|known| *known == name));
                let column = column.unwrap_or_else(|| {
                    columns.push(name.into_owned());
                    columns.len() - 1
                });
                cells.push(match value.get() {
                    "null" => (column, "".into(), false),
                    quoted if quoted.starts_with('"') => {
                        (column, serde_json::from_str::<Text>(quoted)?.0, true)
                    }
                    other => (column, other.into(), false),
                });
            }
            let place = (raw.get().as_ptr().addr() - text.as_ptr().addr()) as u64;
            visit(
                place,
                columns,
                &mut cells.iter().map(|(at, cell, is_text)| (*at, cell.as_bytes(), *is_text)),
            );
            Ok(())
        };
        if text.trim_ascii_start().starts_with(b"[") {
            return serde_json::from_slice::<Vec<&RawValue>>(text)?.into_iter().try_for_each(row);
        }
        serde_json::Deserializer::from_slice(text).into_iter().try_for_each(|raw| row(raw?))
    }

    /// Gives the object for a place that [`Self::scan`] has visited.
    pub fn objects(&self) -> impl FnMut(u64) -> Json {
        let mut csv = self.csv.map(|layout| (self.reader(layout, 256), layout));
        let mut record = ByteRecord::new();
        move |place| {
            let Some((reader, layout)) = &mut csv else {
                let rest = &mut serde_json::Deserializer::from_slice(&self.text[place as usize..]);
                return Json::deserialize(rest).unwrap_or_default();
            };
            let sought = reader.seek_raw(SeekFrom::Start(place), Position::new());
            sought.expect("a slice can be read");
            next_record(reader, &mut record);
            let cells = record.iter().enumerate().skip(self.first_column());
            let field = |(at, cell): (usize, &[u8])| {
                let name = self.columns.get(at).cloned();
                (name.unwrap_or_else(|| format!("column {}", at + 1)), typed(cell, *layout))
            };
            Map::from_iter(cells.map(field)).into()
        }
    }
}

fn next_record(reader: &mut Reader<Cursor<&[u8]>>, record: &mut ByteRecord) -> bool {
    reader.read_byte_record(record).expect("a slice can be read, and rows may have any length")
}

fn as_text(bytes: &[u8]) -> Result<Cow<'_, [u8]>, BadTable> {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let units = Vec::from_iter(rest.as_chunks().0.iter().copied().map(unit));
        Ok(String::from_utf16_lossy(&units).into_bytes().into())
    };
    match bytes {
        [0xef, 0xbb, 0xbf, rest @ ..] => Ok(rest.into()),
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [b'P', b'A', b'R', b'1', .., b'P', b'A', b'R', b'1'] => Err(BadTable::Format("Parquet")),
        [b'P', b'K', 3, 4, ..] => Err(BadTable::Format("a workbook or a zip archive")),
        [0x1f, 0x8b, ..] => Err(BadTable::Format("compressed")),
        _ if bytes[..bytes.len().min(1024)].contains(&0) => Err(BadTable::Format("not text")),
        _ => Ok(bytes.into()),
    }
}

/// Each cell stands by itself, so that no row's result depends on another row. A number keeps its
/// digits, and one that JSON could not hold as it is written, such as `007`, stays text.
fn typed(cell: &[u8], layout: CsvLayout) -> Json {
    let cell = if layout.is_padded { cell.trim_ascii() } else { cell };
    // Any other encoding is read as Latin-1, which keeps different bytes apart.
    let latin = |_| Cow::Owned(cell.iter().copied().map(char::from).collect());
    let text = str::from_utf8(cell).map_or_else(latin, Cow::Borrowed);
    let number = |text: &str| text.parse().ok().filter(|_| text.trim() == text).map(Json::Number);
    match &*text {
        "" => Json::Null,
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        text if !text.starts_with(|first: char| first == '-' || first.is_ascii_digit()) => {
            text.into()
        }
        // Where the comma is the decimal mark, semicolons part the cells.
        text if layout.delimiter == b';' && !text.contains('.') => {
            number(&text.replacen(',', ".", 1)).unwrap_or_else(|| text.into())
        }
        text => number(text).unwrap_or_else(|| text.into()),
    }
}

#[derive(Deserialize)]
struct Text<'t>(#[serde(borrow)] Cow<'t, str>);

/// An object's fields, unparsed and in order.
struct JsonRow<'t>(Vec<(Text<'t>, &'t RawValue)>);

impl<'t> Deserialize<'t> for JsonRow<'t> {
    fn deserialize<D: Deserializer<'t>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(JsonRow(Vec::new()))
    }
}

impl<'t> Visitor<'t> for JsonRow<'t> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object for each row")
    }

    fn visit_map<M: MapAccess<'t>>(mut self, mut map: M) -> Result<Self, M::Error> {
        while let Some(field) = map.next_entry()? {
            self.0.push(field);
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn rows(text: &[u8]) -> Result<String, BadTable> {
        let layout = |text: &[u8]| {
            let delimiter = if text.contains(&b';') { b';' } else { b',' };
            CsvLayout { delimiter, header_line: 1, is_padded: false }
        };
        let (mut table, mut places) = (RowTable::new(text, layout)?, Vec::new());
        table.scan(|place, _, _| places.push(place))?;
        Ok(Json::from_iter(places.into_iter().map(table.objects())).to_string())
    }

    #[test]
    fn every_form_of_a_table_gives_the_same_rows() {
        let expected = r#"[{"id":"007","n":1.50,"ok":true},{"id":"é\n","n":null,"ok":false}]"#;
        let texts: [&[u8]; 5] = [
            "id,n,ok\n007,1.50,True\n\"é\n\",,False".as_bytes(),
            "\u{feff}id;n;ok\r\n007;1,50;TRUE\r\n;;\r\n\"é\n\";;FALSE\r\n2 rows\r\n".as_bytes(),
            b",id,n,ok\n0,007,1.50,true\n\n1,\"\xe9\n\",,false\n",
            expected.as_bytes(),
            br#"{"id": "007", "n": 1.50, "ok": true}
                {"id": "\u00e9\n", "n": null, "ok": false}"#,
        ];
        for text in texts {
            assert_eq!(rows(text).unwrap(), expected, "{}", text.as_bstr());
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(128))]

        #[test]
        fn any_texts_come_back_from_csv(cells in prop::collection::vec("x[a-z,\"\r\n é]{0,6}", 1..9)) {
            let mut writer = csv::Writer::from_writer(b"a,b\n".to_vec());
            cells.iter().for_each(|cell| writer.write_record([cell, cell]).unwrap());
            let row = |cell: &String| Json::from_iter([("a", cell.as_str()), ("b", cell)]);
            let expected = Json::from_iter(cells.iter().map(row)).to_string();
            prop_assert_eq!(rows(&writer.into_inner().unwrap()).unwrap(), expected);
        }

        #[test]
        fn any_text_gives_rows_or_an_error(text in r#"[\[\]{}:,;"a1\\\r\n ]{0,24}"#) {
            prop_assert!(rows(text.as_bytes()).map_or(true, |rows| rows.starts_with('[')));
        }
    }
}
