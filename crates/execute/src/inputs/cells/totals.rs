//! Finds the rows that only sum up other rows.

use std::collections::{HashSet, VecDeque};

use runsayer_files::table::Row;

use super::numbers::{DecimalMark, WrittenNumber};

const TOTAL_WORDS: [&str; 15] = [
    "total",
    "totals",
    "subtotal",
    "totale",
    "totales",
    "totaal",
    "totalt",
    "summe",
    "gesamt",
    "gesamtsumme",
    "zwischensumme",
    "gesamtergebnis",
    "итого",
    "合计",
    "合計",
];
/// These are also names of operations, so one equal row above them proves nothing.
const SUM_WORDS: [&str; 9] = ["sum", "sums", "suma", "summa", "somme", "soma", "som", "all", "σ"];
const MEAN_WORDS: [&str; 5] = ["average", "avg", "mean", "mittelwert", "durchschnitt"];
const MOST_WORDS: usize = 5;
/// How many subtotals back a total may reach, unless it is of all rows.
const MOST_GROUPS: usize = 64;

/// A row that may or may not be one of totals.
#[derive(Debug)]
pub(super) struct DoubtfulRow {
    pub line: u64,
    pub problem: &'static str,
}

/// Is shown each row of a table in turn.
#[derive(Debug)]
pub(super) struct TotalsFinder {
    /// The columns that have names.
    columns: Vec<usize>,
    /// Of the rows that are not totals.
    sums: RunningSums,
    /// What `sums` was at the latest totals.
    group_starts: VecDeque<RunningSums>,
    found: Vec<(u64, Option<String>)>,
    /// Labels that also stand in a row of plain data.
    ordinary_labels: HashSet<String>,
    /// A first row that is called a total, as of those below it.
    top: Option<Row>,
    last: Option<DoubtfulRow>,
}

#[derive(Clone, Debug, Default)]
struct RunningSums {
    rows: usize,
    columns: Vec<ColumnSum>,
}

#[derive(Clone, Copy, Debug, Default)]
struct ColumnSum {
    filled: usize,
    numbers: usize,
    /// For each decimal mark, which is not known yet.
    sums: [f64; 2],
}

struct TotalLabel {
    text: String,
    is_mean: bool,
    fewest_rows: usize,
}

/// How a row's numbers compare with some other rows'.
#[derive(Clone, Copy, Default)]
struct SumAgreement {
    rows: usize,
    numbers: usize,
    sums: usize,
    /// Those that are the mean and not the sum.
    means: usize,
}

impl TotalsFinder {
    pub fn new(header: &[String]) -> Self {
        let columns: Vec<_> = (0..header.len()).filter(|&at| !header[at].is_empty()).collect();
        Self {
            sums: RunningSums { rows: 0, columns: vec![ColumnSum::default(); columns.len()] },
            columns,
            group_starts: VecDeque::new(),
            found: Vec::new(),
            ordinary_labels: HashSet::new(),
            top: None,
            last: None,
        }
    }

    pub fn note(&mut self, row: &Row) -> Result<(), DoubtfulRow> {
        let (label, line) = (label(row), row.line);
        let cells: Vec<_> = self.cells(row).collect();
        let numbers: Vec<_> = cells.iter().map(|cell| WrittenNumber::parse(cell)).collect();
        let has_gap = (cells.iter().zip(&self.sums.columns))
            .any(|(cell, column)| cell.is_empty() && column.filled == self.sums.rows);
        let is_all_numbers =
            cells.iter().zip(&numbers).all(|(cell, number)| cell.is_empty() || number.is_some());
        self.last = None;
        let is_total = match &label {
            Some(_) if self.sums.rows == 0 => {
                self.top = Some(row.clone());
                false
            }
            Some(label) => {
                let agreements = self.agreements(&numbers);
                let is_total = agreements.iter().any(|agreement| agreement.confirms(label));
                let is_partly = |agreement: &SumAgreement| agreement.rows > 2 && agreement.sums > 0;
                let is_clear_label = label.fewest_rows == 1;
                if !is_total && is_clear_label && agreements.iter().any(is_partly) {
                    let problem = "this row is called a total, and only some of its numbers are";
                    return Err(DoubtfulRow { line, problem });
                }
                if !is_total && is_clear_label && has_gap {
                    let problem = "this row looks like one of totals, but does not add up";
                    self.last = Some(DoubtfulRow { line, problem });
                }
                is_total
            }
            None if is_all_numbers => {
                let agreements = self.agreements(&numbers);
                let is_sum = |agreement: &SumAgreement| agreement.sums == agreement.numbers;
                let all = agreements[0];
                if !has_gap && is_sum(&all) && all.numbers > 1 && all.rows > 2 {
                    let problem = "each number in this last row is the sum of its column";
                    self.last = Some(DoubtfulRow { line, problem });
                }
                has_gap
                    && agreements.iter().any(|agreement| {
                        agreement.rows > 1
                            && agreement.sums > 0
                            && agreement.sums + agreement.means == agreement.numbers
                    })
            }
            None => false,
        };
        let label = label.map(|label| label.text);
        if is_total {
            self.found.push((line, label));
            self.group_starts.push_front(self.sums.clone());
            self.group_starts.truncate(MOST_GROUPS);
        } else {
            self.sums.add(&cells, &numbers);
            self.ordinary_labels.extend(label.filter(|_| self.sums.rows > 1));
        }
        Ok(())
    }

    /// The lines of the totals, in order.
    pub fn finish(mut self) -> Result<Vec<u64>, DoubtfulRow> {
        if let Some(last) = self.last.take() {
            return Err(last);
        }
        if let Some((row, label)) = self.top.as_ref().and_then(|row| Some((row, label(row)?))) {
            let cells: Vec<_> = self.cells(row).collect();
            let numbers: Vec<_> = cells.iter().map(|cell| WrittenNumber::parse(cell)).collect();
            let mut own = RunningSums { rows: 0, columns: vec![ColumnSum::default(); cells.len()] };
            own.add(&cells, &numbers);
            let below = self.sums.agreement(&own, &numbers);
            match below.rows > 1 && below.confirms(&label) {
                true => self.found.insert(0, (row.line, Some(label.text))),
                false => _ = self.ordinary_labels.insert(label.text),
            }
        }
        let is_data = |label: &String| self.ordinary_labels.contains(label);
        let totals = self.found.iter().filter(|(_, label)| !label.as_ref().is_some_and(is_data));
        Ok(totals.map(|&(line, _)| line).collect())
    }

    fn cells<'r>(&self, row: &'r Row) -> impl Iterator<Item = &'r str> {
        self.columns.iter().map(|&at| row.cells.get(at).map_or("", |cell| cell.trim()))
    }

    /// With all rows above, and then with those since each earlier total.
    fn agreements(&self, numbers: &[Option<WrittenNumber>]) -> Vec<SumAgreement> {
        let nothing = RunningSums::default();
        let starts = [&nothing].into_iter().chain(&self.group_starts);
        starts.map(|start| self.sums.agreement(start, numbers)).collect()
    }
}

impl RunningSums {
    fn add(&mut self, cells: &[&str], numbers: &[Option<WrittenNumber>]) {
        self.rows += 1;
        for ((column, cell), number) in self.columns.iter_mut().zip(cells).zip(numbers) {
            column.filled += usize::from(!cell.is_empty());
            if let Some(number) = number {
                column.numbers += 1;
                for mark in DecimalMark::BOTH {
                    column.sums[mark as usize] += value_and_step(number, mark).0;
                }
            }
        }
    }

    /// With the rows that were added since `start`.
    fn agreement(&self, start: &Self, numbers: &[Option<WrittenNumber>]) -> SumAgreement {
        let mut agreement =
            SumAgreement { rows: self.rows - start.rows, ..SumAgreement::default() };
        for (at, number) in numbers.iter().enumerate() {
            let (now, then) =
                (self.columns[at], start.columns.get(at).copied().unwrap_or_default());
            let (Some(number), count @ 1..) = (number, now.numbers - then.numbers) else {
                continue;
            };
            let (mut is_sum, mut is_mean, mut is_zero) = (false, false, false);
            for mark in DecimalMark::BOTH {
                let sum = now.sums[mark as usize] - then.sums[mark as usize];
                let (value, step) = value_and_step(number, mark);
                // Each cell may have been rounded for display.
                let rounding = if step < 1.0 { step * count as f64 / 2.0 } else { 0.0 };
                let slack = rounding.min(value.abs() * 1e-3) + value.abs() * 1e-12;
                is_zero |= value == 0.0 && sum == 0.0;
                is_sum |= (value - sum).abs() <= slack;
                is_mean |= (value - sum / count as f64).abs() <= step / 2.0;
            }
            if !is_zero {
                agreement.numbers += 1;
                agreement.sums += usize::from(is_sum);
                agreement.means += usize::from(is_mean && !is_sum);
            }
        }
        agreement
    }
}

impl SumAgreement {
    fn confirms(&self, label: &TotalLabel) -> bool {
        let Self { rows, numbers, sums, means } = *self;
        // With few rows, some number is soon a sum by chance.
        let needed = if rows > 2 && label.fewest_rows == 1 { numbers.div_ceil(2) } else { numbers };
        rows >= label.fewest_rows
            && if label.is_mean { means > 0 } else { sums > 0 }
            && sums + means >= needed
    }
}

/// Its value, and that of a one in its last digit.
fn value_and_step(number: &WrittenNumber, mark: DecimalMark) -> (f64, f64) {
    let text = number.read(Some(mark)).unwrap_or_default();
    let decimals = text.split_once('.').map_or(0, |(_, fraction)| fraction.len());
    (text.parse().unwrap_or_default(), 0.1f64.powi(decimals as i32))
}

fn label(row: &Row) -> Option<TotalLabel> {
    row.cells.iter().filter(|cell| cell.len() < 80 && !cell.is_empty()).find_map(|cell| {
        cell.find(char::is_alphabetic)?;
        let text = cell.trim().to_lowercase();
        let words = text.split(|letter: char| !letter.is_alphanumeric());
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        let ends = [words.first()?, words.last()?];
        let is_among = |known: &[&str]| ends.iter().any(|word| known.contains(word));
        let (is_total, is_mean) = (is_among(&TOTAL_WORDS), is_among(&MEAN_WORDS));
        let is_label = words.len() <= MOST_WORDS && (is_total || is_mean || is_among(&SUM_WORDS));
        is_label.then_some(TotalLabel { text, is_mean, fewest_rows: if is_total { 1 } else { 2 } })
    })
}
