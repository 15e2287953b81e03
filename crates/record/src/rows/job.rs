//! One execution of a job: its input and output rows, brought together by key.

use std::fmt::Write;
use std::sync::LazyLock;

use regex::Regex;
use runsayer_trace::{Behaviour, Exit, Output, Part, Provenance, Run, Units};
use runsayer_wire::hash;
use rustc_hash::FxHashSet;
use serde_json::Value as Json;

use super::keys::{KeyedRow, KeyedRows, RowKey, Spellings};
use super::options::{RowId, RowOptions};
use super::table::{BadTable, RowTable, TABLE_LIMIT};

const MOST_COLUMNS_SHOWN: usize = 20;

/// Why a table has no rows to judge. It follows the table's name in a sentence.
#[derive(Debug, thiserror::Error)]
pub enum RowProblem {
    #[error(transparent)]
    BadTable(#[from] BadTable),
    #[error("has no column {key:?}, but {columns}")]
    NoColumn { key: String, columns: String },
    #[error("is one JSON object of columns, and not an object for each row")]
    ByColumn,
    #[error("is over the limit of {} MB", .0 >> 20)]
    TooLarge(usize),
}

struct KeyedTable<'t> {
    table: RowTable<'t>,
    keyed: KeyedRows,
}

impl<'t> KeyedTable<'t> {
    fn new(
        bytes: &'t [u8],
        key: &str,
        options: &RowOptions,
        constants: &FxHashSet<u64>,
    ) -> Result<Self, RowProblem> {
        let mut table = RowTable::new(bytes, options.find_layout)?;
        let keyed = KeyedRows::of(&mut table, key, constants, options.has_loose_digests)?;
        if let ([row], Some(column)) = (&keyed.rows[..], &keyed.column)
            && matches!(table.objects()(row.place)[column], Json::Object(_) | Json::Array(_))
        {
            return Err(RowProblem::ByColumn);
        }
        // An empty JSON array names no column.
        if keyed.column.is_some() || table.columns.is_empty() {
            return Ok(Self { table, keyed });
        }
        let mut columns = String::new();
        for name in table.columns.iter().take(MOST_COLUMNS_SHOWN) {
            let _ = write!(columns, "{}{name:.60}", if columns.is_empty() { "" } else { ", " });
        }
        Err(RowProblem::NoColumn { key: key.to_owned(), columns })
    }

    /// Gives one row as an object, several as an array, and none as null.
    fn documents(&self) -> impl FnMut(&[KeyedRow]) -> Json {
        let mut object = self.table.objects();
        move |rows| match rows {
            [] => Json::Null,
            [row] => object(row.place),
            _ => rows.iter().map(|row| object(row.place)).collect(),
        }
    }
}

/// The rows of one key.
#[derive(Clone, Copy)]
pub struct RowGroup<'j> {
    pub id: RowId,
    pub(super) key: RowKey,
    input: &'j [KeyedRow],
    output: &'j [KeyedRow],
}

impl RowGroup<'_> {
    /// Whether the input has the key, and whether the output has.
    pub fn sides(&self) -> [bool; 2] {
        [!self.input.is_empty(), !self.output.is_empty()]
    }

    pub fn digest(&self) -> u64 {
        self.output.iter().fold(0, |digest, row| hash(digest, &row.digest.to_le_bytes()))
    }

    /// Equal only for itself.
    pub fn identity(&self) -> u64 {
        let places =
            [self.input, self.output].map(|rows| rows.first().map_or(0, |row| row.place + 1));
        hash(self.id.0, places.map(u64::to_le_bytes).as_flattened())
    }
}

pub struct JobRows<'t> {
    source: Option<&'t str>,
    key: &'t str,
    /// Or why rows have no input.
    input: Result<KeyedTable<'t>, RowProblem>,
    output: KeyedTable<'t>,
    pub(super) spellings: Spellings,
}

impl<'t> JobRows<'t> {
    /// `source` names the input of the `whole` run.
    pub fn new(
        whole: &'t Run,
        source: Option<&'t str>,
        key: &'t str,
        options: &RowOptions,
        units: &Units,
    ) -> Result<Self, RowProblem> {
        let (written, constants) = (whole.behaviour.output(), constants(units));
        if written.is_cut() {
            return Err(RowProblem::TooLarge(TABLE_LIMIT));
        }
        let read = |bytes| KeyedTable::new(bytes, key, options, &constants);
        let (mut input, output) = std::thread::scope(|scope| {
            let input = scope.spawn(|| read(&whole.input));
            let output = read(&written.start);
            (input.join().expect("reading a table does not panic"), output)
        });
        let mut output = output?;
        if source.is_none() && whole.input.len() >= Output::WHOLE_LIMIT {
            input = Err(RowProblem::TooLarge(Output::WHOLE_LIMIT));
        }
        let spellings = Spellings::of(&input.as_ref().unwrap_or(&output).keyed);
        for table in input.iter_mut().chain([&mut output]) {
            table.keyed.settle(&spellings);
        }
        Ok(Self { source, key, input, output, spellings })
    }

    pub fn input_problem(&self) -> Option<&RowProblem> {
        self.input.as_ref().err()
    }

    fn tables(&self) -> impl Iterator<Item = &KeyedTable<'t>> {
        self.input.iter().chain([&self.output])
    }

    /// In an order that is random, and the same for every version of the job.
    pub fn groups(&self) -> impl Iterator<Item = RowGroup<'_>> {
        let mut input = self.input.as_ref().map_or(&[][..], |input| &input.keyed.rows);
        let (mut output, id) = (&self.output.keyed.rows[..], RowId::new(self.source));
        std::iter::from_fn(move || {
            let key = input.first().into_iter().chain(output.first()).map(|row| row.key).min()?;
            let [input, output] = [&mut input, &mut output].map(|rows| {
                let length = rows.iter().take_while(|row| row.key == key).count();
                rows.split_off(..length).unwrap_or_default()
            });
            Some(RowGroup { id: id(key), key, input, output })
        })
    }

    /// Gives what is unusual about each group. Ask in the order of [`Self::groups`].
    pub fn features(&self) -> impl FnMut(&RowGroup, &mut Vec<u64>) {
        let mut notable = Vec::from_iter(self.tables().map(|table| &table.keyed.notable[..]));
        move |group, features| {
            let counts = [group.input, group.output].map(|rows| rows.len().min(3) as u8);
            features.clear();
            features.push(hash(0, &counts));
            for rest in &mut notable {
                while let Some(&(_, feature)) = rest.first().filter(|row| row.0 <= group.key.loose)
                {
                    features.push(feature);
                    *rest = &rest[1..];
                }
            }
        }
    }

    /// Gives about how large a group's JSON is.
    pub fn sizes(&self) -> impl Fn(&RowGroup) -> usize + use<> {
        let of_row = |table: &KeyedTable| 3 * table.table.size() / table.keyed.rows.len().max(1);
        let (input, output) = (self.input.as_ref().map_or(0, of_row), of_row(&self.output));
        move |group| group.input.len() * input + group.output.len() * output
    }

    /// Gives a group's input, behaviour and provenance.
    pub fn contents(&self) -> impl FnMut(&RowGroup) -> (Vec<u8>, Behaviour, Provenance) {
        let mut inputs = self.input.as_ref().ok().map(KeyedTable::documents);
        let mut outputs = self.output.documents();
        move |group| {
            let input = inputs.as_mut().map_or(Json::Null, |inputs| inputs(group.input));
            let result = Some(Output::of(outputs(group.output).to_string().as_bytes()));
            let part =
                Part { source: self.source.map(str::to_owned), count: 1, is_repeatable: false };
            let (input, provenance) = (input.to_string().into(), Provenance::Part(part));
            let behaviour =
                Behaviour { stdout: Output::default(), file: None, result, exit: Exit::Code(0) };
            (input, behaviour, provenance)
        }
    }

    /// With the key as the input spells it. The run has its masks, so a secret key is none here.
    pub fn name(&self, run: &Run) -> String {
        let input = self.input.as_ref().ok().map(|input| (&run.input[..], input));
        let sides = input.into_iter().chain([(&run.behaviour.output().start[..], &self.output)]);
        let mut cells = sides.filter(|(json, _)| *json != b"null").map(|(json, table)| {
            let mut rows = serde_json::from_slice::<Json>(json).ok()?;
            let row = if rows.is_array() { rows.get_mut(0)? } else { &mut rows };
            Some(row.get_mut(table.keyed.column.as_ref()?).map(Json::take).unwrap_or_default())
        });
        let value = match cells.next().flatten() {
            Some(Json::String(text)) => text.trim().to_owned(),
            Some(Json::Null) => String::new(),
            Some(other) => {
                let text = other.to_string();
                text.strip_suffix(".0").map_or_else(|| text.clone(), str::to_owned)
            }
            None => "?".to_owned(),
        };
        let folder = self.source.map(|source| format!("{source}/")).unwrap_or_default();
        format!("{folder}{}={value}", self.key)
    }
}

/// The bits of the numbers that the code holds.
fn constants(units: &Units) -> FxHashSet<u64> {
    static NUMBER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)\b[0-9][0-9_]*(\.[0-9]+)?").expect("it is valid"));
    let numbers = units.iter().flat_map(|unit| NUMBER.find_iter(&unit.source));
    numbers
        .filter_map(|text| text.as_str().replace('_', "").parse().ok())
        .map(f64::to_bits)
        .collect()
}
