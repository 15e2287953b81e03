//! Which rows have the same key, though a job may spell it in another way than its input does.

use std::borrow::Cow;

use bstr::ByteSlice;
use jiff::Timestamp;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::notable::NotableRows;
use super::table::{BadTable, RowTable};

/// The hashes of a key: whatever its spelling, and as it is spelt.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RowKey {
    pub loose: u64,
    /// 0 once it is known to make no difference.
    spelling: u64,
}

impl RowKey {
    pub fn of(cell: &[u8]) -> Self {
        let cell = cell.trim_ascii();
        if let Some(moment) = moment(cell) {
            return Self { spelling: xxh3_64(cell), ..Self::of_moment(moment.as_nanosecond()) };
        }
        let (is_negative, plain) = plainly(cell);
        let loose = xxh3_64_with_seed(plain, is_negative.into());
        Self { loose, spelling: if plain == cell { loose } else { xxh3_64(cell) } }
    }

    /// Of a date or time, counted from the start of 1970.
    pub fn of_moment(nanoseconds: i128) -> Self {
        let loose = xxh3_64_with_seed(&nanoseconds.to_le_bytes(), 2);
        Self { loose, spelling: loose }
    }
}

/// A date or time that starts with its year. Without an offset, it is in UTC.
fn moment(cell: &[u8]) -> Option<Timestamp> {
    let text = match cell {
        [_, _, _, _, b'-', _, _, b'-', ..] => cell.into(),
        [_, _, _, _, b'/', _, _, b'/', ..] => Cow::Owned(cell.replacen("/", "-", 2)),
        _ => return None,
    };
    let pieces = Pieces::parse(text.strip_suffix(b" UTC").unwrap_or(&text)).ok()?;
    let offset = pieces.to_numeric_offset().unwrap_or(Offset::UTC);
    offset.to_timestamp(pieces.date().to_datetime(pieces.time().unwrap_or_default())).ok()
}

/// Whether it is a negative number; and the text without a sign or needless zeros.
fn plainly(cell: &[u8]) -> (bool, &[u8]) {
    let is_digits = |text: &[u8]| text.iter().all(u8::is_ascii_digit);
    let digits = cell.strip_prefix(b"-").or(cell.strip_prefix(b"+")).unwrap_or(cell);
    let point = digits.iter().position(|&byte| byte == b'.').unwrap_or(digits.len());
    let (whole, fraction) = (&digits[..point], digits.get(point + 1..).unwrap_or_default());
    if !whole.is_empty() && is_digits(whole) && is_digits(fraction) {
        let start = whole.iter().position(|&digit| digit != b'0').unwrap_or(point - 1);
        let end = fraction.iter().rposition(|&digit| digit != b'0').map_or(0, |last| last + 2);
        return (cell[0] == b'-', &digits[start..point + end]);
    }
    (false, cell)
}

/// One spelling for a truth, and for a number that is written with needless decimals.
fn as_any_program_writes(cell: &[u8]) -> &[u8] {
    match cell {
        b"True" | b"TRUE" => b"true",
        b"False" | b"FALSE" => b"false",
        _ if cell.find_not_byteset(b"-0123456789").is_some_and(|at| {
            cell[at] == b'.' && cell[at + 1..].iter().all(u8::is_ascii_digit)
        }) =>
        {
            let digits = cell.trim_end_with(|last| last == '0');
            digits.strip_suffix(b".").unwrap_or(digits)
        }
        _ => cell,
    }
}

/// The keys that one table spells in several ways. Those are different keys, as `1.1` and `1.10`.
#[derive(Default)]
pub struct Spellings(FxHashSet<u64>);

impl Spellings {
    pub fn of(rows: &KeyedRows) -> Self {
        let pairs = rows.rows.windows(2).map(|pair| (pair[0].key, pair[1].key));
        Self(pairs.filter(|(a, b)| a.loose == b.loose && a != b).map(|(a, _)| a.loose).collect())
    }

    /// Equal for keys that are the same.
    pub fn settled(&self, key: RowKey) -> RowKey {
        if self.0.contains(&key.loose) { key } else { RowKey { spelling: 0, ..key } }
    }
}

#[derive(Clone, Copy)]
pub struct KeyedRow {
    pub key: RowKey,
    pub place: u64,
    /// Of its cells and their columns' names.
    pub digest: u64,
}

/// A table's rows in the order of their keys' hashes, and so in a random one.
#[derive(Default)]
pub struct KeyedRows {
    pub rows: Vec<KeyedRow>,
    /// None if the table lacks the key.
    pub column: Option<String>,
    /// Pairs of a key's loose hash and something unusual about it, sorted.
    pub notable: Vec<(u64, u64)>,
}

impl KeyedRows {
    /// `constants` are the bits of the numbers in the job's code.
    pub fn of(
        table: &mut RowTable,
        key: &str,
        constants: &FxHashSet<u64>,
        has_loose_digests: bool,
    ) -> Result<Self, BadTable> {
        let find = |columns: &[String]| {
            let alike = || columns.iter().position(|name| name.eq_ignore_ascii_case(key));
            columns.iter().position(|name| name == key).or_else(alike)
        };
        let (mut rows, mut notable) = (Vec::new(), NotableRows::new(constants));
        let (mut key_column, mut names) = (find(&table.columns), Vec::new());
        table.scan(|place, columns, cells| {
            if names.len() < columns.len() {
                names = columns.iter().map(|name| xxh3_64(name.as_bytes())).collect();
                key_column = key_column.or_else(|| find(columns));
            }
            let mut row = KeyedRow { key: RowKey::of(b""), place, digest: 0 };
            for (column, cell, is_text) in cells {
                let name = names.get(column).copied().unwrap_or_default();
                let seed = name ^ u64::from(is_text);
                let hash = xxh3_64_with_seed(cell, seed);
                row.digest = match has_loose_digests {
                    true if is_text => row.digest ^ hash,
                    true => row.digest ^ xxh3_64_with_seed(as_any_program_writes(cell), seed),
                    false => row.digest.rotate_left(5) ^ hash,
                };
                match key_column == Some(column) {
                    true => row.key = RowKey::of(cell),
                    false => notable.note(rows.len(), (column, name), cell, hash),
                }
            }
            rows.push(row);
        })?;
        let Some(column) = key_column else { return Ok(Self::default()) };
        let notable = notable.finish().map(|(row, feature)| (rows[row].key.loose, feature));
        let mut notable = Vec::from_iter(notable);
        notable.sort_unstable();
        rows.sort_unstable_by_key(|row| row.key);
        Ok(Self { rows, column: Some(table.columns[column].clone()), notable })
    }

    /// Rows of the same key become neighbours, in the table's order.
    pub fn settle(&mut self, spellings: &Spellings) {
        for alike in self.rows.chunk_by_mut(|a, b| a.key.loose == b.key.loose) {
            alike.iter_mut().for_each(|row| row.key = spellings.settled(row.key));
            alike.sort_unstable_by_key(|row| (row.key, row.place));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_number_or_moment_are_one_key() {
        let loose = |cell: &str| RowKey::of(cell.as_bytes()).loose;
        let keys: [&[&str]; 9] = [
            &["7", "7.0", "007", "+7", " 7 ", "7."],
            &["-7", "-07.00"],
            &["70", "70.0"],
            &["0.5", "00.50"],
            &["0", "0.0", "000"],
            &["2024-01-05", "2024-01-05 00:00:00", "2024-01-05T00:00:00.000", "2024/01/05"],
            &[
                "2024-01-05 10:00:00",
                "2024-01-05 10:00",
                "2024-01-05T10:00:00.000000",
                "2024-01-05T10:00:00Z",
                "2024-01-05 10:00:00 UTC",
                "2024-01-05T11:00:00.000000+0100",
                "2024/01/05 10:00:00+00:00",
            ],
            &["2024-01-05 10:00:00.25", "2024-01-05T10:00:00.250000"],
            &["2024-01-05-b"],
        ];
        for (at, spellings) in keys.iter().enumerate() {
            assert!(
                spellings.iter().all(|cell| loose(cell) == loose(spellings[0])),
                "{spellings:?}"
            );
            assert!(keys[..at].iter().all(|other| loose(other[0]) != loose(spellings[0])));
        }
    }
}
