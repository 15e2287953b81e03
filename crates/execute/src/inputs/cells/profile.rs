//! What all the cells of a column show about its type and notation.

use runsayer_record::ParameterKind;

use super::CellUse;
use super::dates::{DateCell, DateOrder};
use super::numbers::{self, DecimalMark, WrittenNumber};

/// What people and programs write for a value that is not there.
const PLACEHOLDERS: [&str; 12] =
    ["n/a", "na", "n.a.", "null", "none", "nil", "-", "--", "–", "—", "?", "\\n"];
const TRUE_OR_FALSE: [&str; 6] = ["true", "false", "wahr", "falsch", "vrai", "faux"];
const YES_OR_NO: [&str; 8] = ["yes", "no", "y", "n", "ja", "nein", "oui", "non"];
const SHORT_TRUTHS: [&str; 6] = ["t", "f", "1", "0", "1.0", "0.0"];

pub(super) fn is_truth(cell: &str) -> bool {
    [&TRUE_OR_FALSE[..], &YES_OR_NO, &SHORT_TRUTHS].iter().any(|words| is_among(cell, words))
}

fn is_among(cell: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(cell.trim()))
}

/// The cells of one sort.
#[derive(Debug, Default)]
pub(super) struct CellCounts {
    pub count: usize,
    /// With its line.
    pub first: Option<(u64, String)>,
}

impl CellCounts {
    fn note(&mut self, line: u64, cell: &str) {
        self.count += 1;
        self.first.get_or_insert_with(|| (line, cell.to_owned()));
    }

    pub fn any(&self) -> bool {
        self.count > 0
    }
}

/// What cells have proved: nothing, one thing, or things that contradict each other.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum NotationEvidence<T> {
    #[default]
    None,
    For(T),
    Conflicting,
}

impl<T: Copy + PartialEq> NotationEvidence<T> {
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::None, only) | (only, Self::None) => only,
            _ if self == other => self,
            _ => Self::Conflicting,
        }
    }

    pub fn or(self, other: Self) -> Self {
        if self == Self::None { other } else { self }
    }

    pub fn proved(self) -> Option<T> {
        if let Self::For(proved) = self { Some(proved) } else { None }
    }

    fn note(&mut self, proved: Option<T>) {
        *self = self.and(proved.map_or(Self::None, Self::For));
    }
}

#[derive(Debug, Default)]
pub(super) struct ColumnProfile {
    pub filled: usize,
    pub numbers: usize,
    /// The numbers that a program could not read as they are.
    pub formatted: CellCounts,
    /// The numbers that could be lists, as `1,2` could.
    pub lists: CellCounts,
    pub has_fractions: [bool; 2],
    /// A number such as `1.200` has digits other than zeros after its mark.
    pub needs_grouping: NotationEvidence<DecimalMark>,
    pub with_plus: usize,
    pub with_unit: usize,
    pub unit: NotationEvidence<&'static str>,
    /// The first number whose unit is not that of those above it.
    pub other_unit: CellCounts,
    pub mark: NotationEvidence<DecimalMark>,
    pub order: NotationEvidence<DateOrder>,
    /// Such as `007`.
    pub codes: usize,
    /// All that are no numbers.
    pub texts: CellCounts,
    pub placeholders: usize,
    /// The cells that are more than capitals, digits and dashes.
    pub unlike_codes: usize,
    pub true_or_false: CellCounts,
    pub yes_or_no: CellCounts,
    pub truths: usize,
    /// One of its words for a truth is a string in the function's code.
    pub is_compared_as_text: bool,
}

impl ColumnProfile {
    pub fn note(&mut self, line: u64, cell: &str, receiver: &CellUse, delimiter: u8) {
        let cell = cell.trim();
        if cell.is_empty() {
            return;
        }
        self.filled += 1;
        self.note_truth(line, cell, receiver);
        if matches!(receiver.kind(), ParameterKind::Date | ParameterKind::DateTime) {
            self.order.note(DateCell::parse(cell).and_then(|date| date.proves()));
        }
        let is_code_letter = |byte: u8| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'-');
        let is_like_code = cell.bytes().all(is_code_letter)
            && cell.contains(|letter: char| letter.is_ascii_digit())
            && !cell.starts_with('-');
        self.unlike_codes += usize::from(!is_like_code);
        match WrittenNumber::parse(cell).filter(|number| !number.is_like_address()) {
            Some(number) => self.note_number(line, cell, &number, receiver.list_marks(delimiter)),
            None if numbers::is_not_finite(cell) => self.has_fractions = [true; 2],
            None => {
                self.texts.note(line, cell);
                let is_error = cell.starts_with('#') && cell.ends_with(['!', '?', 'A']);
                self.placeholders += usize::from(is_error || is_among(cell, &PLACEHOLDERS));
            }
        }
    }

    fn note_truth(&mut self, line: u64, cell: &str, receiver: &CellUse) {
        let CellUse::Parameter(parameter) = receiver else { return };
        self.truths += usize::from(is_truth(cell));
        if is_among(cell, &TRUE_OR_FALSE) {
            self.true_or_false.note(line, cell);
        } else if is_among(cell, &YES_OR_NO) {
            self.yes_or_no.note(line, cell);
        } else {
            return;
        }
        let same_sort: &[&str] = if self.yes_or_no.any() { &YES_OR_NO } else { &TRUE_OR_FALSE };
        self.is_compared_as_text |=
            parameter.truth_words_in_code.iter().any(|word| is_among(word, same_sort));
    }

    fn note_number(&mut self, line: u64, cell: &str, number: &WrittenNumber, list_marks: &[char]) {
        self.numbers += 1;
        self.codes += usize::from(number.is_like_code());
        self.with_plus += usize::from(cell.starts_with('+'));
        self.with_unit += usize::from(number.unit.is_some());
        self.unit.note(number.unit);
        if self.unit == NotationEvidence::Conflicting {
            self.other_unit.note(line, cell);
        }
        if !numbers::is_plain(cell) {
            self.formatted.note(line, cell);
        }
        if number.is_like_list(list_marks) {
            self.lists.note(line, cell);
        }
        self.mark.note(number.proves());
        for mark in DecimalMark::BOTH {
            let reading = number.read(Some(mark)).unwrap_or_default();
            self.has_fractions[mark as usize] |= reading.contains(['.', 'e', 'E']);
        }
        if number.is_ambiguous() {
            let is_whole = |mark: &DecimalMark| number.with(*mark).is_some_and(numbers::is_whole);
            if !DecimalMark::BOTH.iter().all(is_whole) {
                self.needs_grouping.note(DecimalMark::BOTH.into_iter().find(is_whole));
            }
        }
    }
}
