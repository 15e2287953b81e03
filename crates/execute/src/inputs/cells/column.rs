//! Decides a column's one type, and writes its cells as JSON.

use std::borrow::Cow;
use std::sync::Arc;

use runsayer_record::{CallParameter, ColumnType, ParameterKind};
use runsayer_trace::Redaction;
use serde_json::Value;

use super::dates::{self, DateCell, DateOrder};
use super::numbers::{self, DecimalMark, WrittenNumber};
use super::profile::{CellCounts, ColumnProfile, NotationEvidence, is_truth};

/// What gets a column's cells.
#[derive(Clone, Debug)]
pub enum CellUse {
    /// Whatever reads the row's JSON object.
    Json,
    /// Something that takes text in any case, such as a word of a command.
    Word,
    /// Nothing computes with it, as with a run's name.
    Name,
    Parameter(CallParameter),
}

impl CellUse {
    pub(super) fn kind(&self) -> ParameterKind {
        match self {
            Self::Json | Self::Word => ParameterKind::Undeclared,
            Self::Name => ParameterKind::Text,
            Self::Parameter(parameter) => parameter.kind,
        }
    }

    /// What may separate the items of a list in a cell. Files have semicolons because their commas
    /// are decimal.
    pub(super) fn list_marks(&self, delimiter: u8) -> &'static [char] {
        match (delimiter, self) {
            (b';', _) => &[],
            (b',', _) | (_, Self::Word) => &[',', ' '],
            _ => &[' '],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum ColumnContent {
    Text,
    Numbers,
    Truths,
    /// The parameter's type says what its cells must be.
    Declared,
}

#[derive(Debug)]
pub(super) struct Column {
    pub name: String,
    receiver: CellUse,
    profile: ColumnProfile,
    content: ColumnContent,
    mark: Option<DecimalMark>,
    order: NotationEvidence<DateOrder>,
    redaction: Arc<Redaction>,
}

/// Why a column has no one type.
pub(super) struct BadCell {
    pub line: u64,
    pub problem: String,
}

/// What the columns of a file prove together.
#[derive(Clone, Copy, Default)]
pub(super) struct ColumnNotation {
    mark: NotationEvidence<DecimalMark>,
    order: NotationEvidence<DateOrder>,
}

impl ColumnNotation {
    pub fn of(columns: &[Column]) -> Self {
        columns.iter().fold(Self::default(), |file, column| Self {
            mark: match column.content {
                ColumnContent::Numbers => file.mark.and(column.profile.mark),
                _ => file.mark,
            },
            order: file.order.and(column.profile.order),
        })
    }
}

impl Column {
    pub fn new(
        name: String,
        receiver: CellUse,
        profile: ColumnProfile,
        redaction: Arc<Redaction>,
    ) -> Result<Self, BadCell> {
        let (content, order) = (ColumnContent::Text, NotationEvidence::None);
        let mut column = Self { name, receiver, profile, content, mark: None, order, redaction };
        column.content = match column.receiver.kind() {
            ParameterKind::Undeclared => column.content_by_cells()?,
            ParameterKind::Integer | ParameterKind::Float | ParameterKind::Number => {
                ColumnContent::Numbers
            }
            ParameterKind::Mixed if column.profile.numbers > column.profile.lists.count => {
                ColumnContent::Numbers
            }
            ParameterKind::Text | ParameterKind::Mixed => ColumnContent::Text,
            _ => ColumnContent::Declared,
        };
        if column.content == ColumnContent::Numbers {
            let problem = "has another unit than the cells above it; give the column one unit";
            column.refuse_any(&column.profile.other_unit, problem)?;
        }
        Ok(column)
    }

    fn content_by_cells(&self) -> Result<ColumnContent, BadCell> {
        let ColumnProfile { filled, numbers, texts, placeholders, formatted, lists, .. } =
            &self.profile;
        let is_parameter = matches!(self.receiver, CellUse::Parameter(_));
        let is_word = matches!(self.receiver, CellUse::Word);
        if let Some(content) = self.content_of_truths()? {
            return Ok(content);
        }
        let has_codes = self.profile.codes > 0 || texts.any() && self.profile.unlike_codes == 0;
        let are_prefixes =
            self.profile.with_plus == *filled && self.profile.has_fractions == [false; 2];
        if *numbers == 0 || has_codes || are_prefixes {
            return Ok(ColumnContent::Text);
        }
        if lists.any() && lists.count == formatted.count {
            if is_parameter && !texts.any() {
                let problem = "may be one number or a list; annotate its parameter as float or str";
                self.refuse_any(lists, problem)?;
            }
            return Ok(ColumnContent::Text);
        }
        if texts.any() {
            let is_mostly_text = texts.count - placeholders >= *numbers;
            if is_mostly_text || is_word && !formatted.any() {
                return Ok(ColumnContent::Text);
            }
            let otherwise = match is_parameter {
                true => "annotate its parameter as str or `float | str`",
                false => "give the rows as JSON Lines",
            };
            let problem =
                format!("is no number, unlike the others; correct or empty it, or {otherwise}");
            // Each word is read by itself, so the numbers among them can still be put plainly.
            if !is_word {
                self.refuse_any(texts, &problem)?;
            }
        }
        let is_all_units = self.profile.with_unit == *numbers;
        let is_kept = is_word && self.profile.with_unit > 0
            || !is_parameter && is_all_units && self.profile.unit == NotationEvidence::For("%")
            || !is_parameter && self.profile.unit == NotationEvidence::Conflicting;
        Ok(if is_kept { ColumnContent::Text } else { ColumnContent::Numbers })
    }

    /// None unless its cells are words for truths.
    fn content_of_truths(&self) -> Result<Option<ColumnContent>, BadCell> {
        let ColumnProfile { filled, truths, true_or_false, yes_or_no, placeholders, texts, .. } =
            &self.profile;
        if !(true_or_false.any() || yes_or_no.any()) {
            return Ok(None);
        }
        let annotate = "annotate its parameter as bool or str";
        if self.profile.is_compared_as_text {
            Ok(Some(ColumnContent::Text))
        } else if truths == filled && true_or_false.any() {
            Ok(Some(ColumnContent::Truths))
        } else if truths == filled {
            self.refuse_any(yes_or_no, &format!("may be a truth or a word; {annotate}"))
                .map(|()| None)
        } else if truths + placeholders == *filled || 2 * true_or_false.count > texts.count {
            let first = if true_or_false.any() { true_or_false } else { yes_or_no };
            let problem = format!("is a truth, but not every cell of the column is; {annotate}");
            self.refuse_any(first, &problem).map(|()| None)
        } else {
            Ok(None)
        }
    }

    fn refuse_any(&self, cells: &CellCounts, problem: &str) -> Result<(), BadCell> {
        match &cells.first {
            Some((line, cell)) => Err(BadCell { line: *line, problem: self.about(cell, problem) }),
            None => Ok(()),
        }
    }

    /// As much of a cell as a message may quote.
    pub fn quotable(&self, cell: &str) -> String {
        self.redaction.field(&self.name, cell).chars().take(40).collect()
    }

    fn about(&self, cell: &str, problem: &str) -> String {
        format!("{:?} in column {:?} {problem}", self.quotable(cell), self.name)
    }

    /// Its own cells count first, then the other columns', then what is usual.
    pub fn settle_notation(&mut self, file: ColumnNotation, delimiter: u8) {
        let ColumnProfile { mark, order, formatted, needs_grouping, .. } = &self.profile;
        let is_plain = delimiter != b';' && !formatted.any();
        let usual = match (is_plain, self.receiver.kind()) {
            (true, _) => NotationEvidence::For(DecimalMark::Point),
            (_, ParameterKind::Integer) => *needs_grouping,
            _ if delimiter == b',' && matches!(self.profile.unit.proved(), Some("$" | "£")) => {
                NotationEvidence::For(DecimalMark::Point)
            }
            _ => NotationEvidence::None,
        };
        self.mark = mark.or(file.mark).or(usual).proved();
        self.order = order.or(file.order);
    }

    /// The cell that makes text of a column that is mostly numbers.
    pub fn lone_text(&self) -> Option<&(u64, String)> {
        let ColumnProfile { numbers, texts, lists, codes, .. } = &self.profile;
        let is_surprise = self.content == ColumnContent::Text
            && self.receiver.kind() == ParameterKind::Undeclared
            && !matches!(self.receiver, CellUse::Word)
            && *codes == 0
            && *numbers > texts.count;
        texts.first.as_ref().or(lists.first.as_ref()).filter(|_| is_surprise)
    }

    /// For a parameter that declares no type, in this function or in one that it is compared with.
    pub fn column_type(&self) -> Option<ColumnType> {
        let mark = self.mark.unwrap_or(DecimalMark::Point);
        Some(match (self.content, self.receiver.kind()) {
            (_, ParameterKind::Mixed) => return None,
            (ColumnContent::Text, _) if self.profile.filled == 0 => return None,
            (ColumnContent::Text, _) => ColumnType::Text,
            (ColumnContent::Numbers, ParameterKind::Integer) => ColumnType::Integer,
            (ColumnContent::Numbers, ParameterKind::Float) => ColumnType::Float,
            (ColumnContent::Numbers, _) if self.profile.has_fractions[mark as usize] => {
                ColumnType::Float
            }
            (ColumnContent::Numbers, _) => ColumnType::Integer,
            (ColumnContent::Truths, _) | (_, ParameterKind::Truth) => ColumnType::Truth,
            (_, ParameterKind::Date) => ColumnType::Date,
            (_, ParameterKind::DateTime) => ColumnType::DateTime,
            (_, ParameterKind::Time) => ColumnType::Time,
            (ColumnContent::Declared, _) => return None,
        })
    }

    /// A cell is rewritten only where its receiver could not read it as it is.
    pub fn json<'c>(&self, cell: &'c str) -> Result<Cow<'c, str>, String> {
        let json = match (&self.receiver, self.content) {
            (CellUse::Parameter(parameter), _) if cell.trim().is_empty() => {
                empty(parameter, cell).map(|()| quoted(cell))
            }
            _ if cell.trim().is_empty() => Ok(quoted(cell)),
            (_, ColumnContent::Numbers) => self.number(cell),
            (CellUse::Parameter(parameter), ColumnContent::Declared) => {
                self.declared(cell, parameter)
            }
            (CellUse::Parameter(_) | CellUse::Json, ColumnContent::Text)
                if self.receiver.kind() == ParameterKind::Undeclared =>
            {
                Ok(quoted(cell))
            }
            _ => Ok(as_written(cell)),
        };
        json.map_err(|problem| self.about(cell, &problem))
    }

    fn number<'c>(&self, cell: &'c str) -> Result<Cow<'c, str>, String> {
        let kind = self.receiver.kind();
        let is_word = matches!(self.receiver, CellUse::Word);
        let takes_text = is_word || kind == ParameterKind::Mixed;
        let Some(number) = WrittenNumber::parse(cell) else {
            let is_float = numbers::is_not_finite(cell) && kind != ParameterKind::Integer;
            return (is_float || takes_text)
                .then(|| quoted(cell))
                .ok_or_else(|| self.unfit("a number"));
        };
        if kind == ParameterKind::Mixed && (number.is_like_code() || number.unit == Some("%")) {
            return Ok(quoted(cell));
        }
        if number.unit == Some("%") {
            return Err("may stand for that number or for a hundredth of it; \
                        write the one that is meant, without the sign"
                .into());
        }
        let Some(json) = number.read(self.mark) else {
            return Err("may be a fraction or have its thousands grouped, and the other cells do \
                        not settle it; write it without grouping, or with a fourth decimal"
                .into());
        };
        if kind == ParameterKind::Integer && !numbers::is_whole(json) {
            return Err(self.unfit("a whole number"));
        }
        if let CellUse::Parameter(CallParameter { bits: Some(bits @ 1..=64), .. }) = self.receiver {
            let (least, most) = (-(1_i128 << (bits - 1)), (1_i128 << (bits - 1)) - 1);
            let whole =
                json.parse().ok().or_else(|| json.parse::<f64>().ok().map(|float| float as i128));
            if whole.is_some_and(|whole| !(least..=most).contains(&whole)) {
                return Err(self.unfit(&format!("a number from {least} to {most}")));
            }
        }
        let reads_text =
            is_word || !matches!(kind, ParameterKind::Undeclared | ParameterKind::Mixed);
        let is_plain = || numbers::is_plain(cell) && number.with(DecimalMark::Point) == Some(json);
        Ok(if reads_text && is_plain() { as_written(cell) } else { json.to_owned().into() })
    }

    fn declared<'c>(
        &self,
        cell: &'c str,
        parameter: &CallParameter,
    ) -> Result<Cow<'c, str>, String> {
        let json = || serde_json::from_str::<Value>(cell).unwrap_or_default();
        let (fits, wanted): (bool, Cow<str>) = match parameter.kind {
            ParameterKind::Date | ParameterKind::DateTime => {
                return self.date(cell, parameter.kind);
            }
            ParameterKind::Time => {
                let time =
                    dates::iso_time(cell).ok_or_else(|| self.unfit("a time such as 14:30"))?;
                return Ok(quoted(&time));
            }
            ParameterKind::Truth => (is_truth(cell), "true or false".into()),
            ParameterKind::Character => (cell.encode_utf16().count() == 1, "one character".into()),
            ParameterKind::Uuid => {
                let digits = cell.trim_matches(['{', '}']).replace('-', "");
                let is_hex = digits.bytes().all(|byte| byte.is_ascii_hexdigit());
                return match digits.len() == 32 && is_hex {
                    true => Ok(quoted(cell)),
                    false => Err(self.unfit("32 hexadecimal digits")),
                };
            }
            ParameterKind::Choice => {
                let choices = &parameter.choices;
                let fits = choices.iter().any(|choice| choice == cell || choice == cell.trim());
                (fits, format!("one of {:?}", &choices[..choices.len().min(20)]).into())
            }
            ParameterKind::Array => (json().is_array(), "a JSON array".into()),
            ParameterKind::Object => (json().is_object(), "a JSON object".into()),
            _ => {
                return Err(format!(
                    "cannot become the {} that `{}` takes; call a function that makes one",
                    parameter.type_name, parameter.name
                ));
            }
        };
        if fits { Ok(as_written(cell)) } else { Err(self.unfit(&wanted)) }
    }

    fn date(&self, cell: &str, kind: ParameterKind) -> Result<Cow<'static, str>, String> {
        let parsed =
            DateCell::parse(cell).ok_or_else(|| self.unfit("a date such as 2024-01-31"))?;
        let date = match self.order {
            NotationEvidence::Conflicting => parsed
                .date(Some(DateOrder::DayFirst))
                .filter(|&date| parsed.date(Some(DateOrder::MonthFirst)) == Some(date)),
            order => parsed.date(order.proved()),
        };
        let Some(date) = date else {
            return Err("may have its day or its month first, and the other cells do not settle \
                        it; write the dates like 2024-01-31"
                .into());
        };
        match (kind, parsed.time.as_deref()) {
            (ParameterKind::Date, None | Some("00:00:00")) | (_, None) => {
                Ok(quoted(&date.to_string()))
            }
            (ParameterKind::Date, Some(_)) => Err(self.unfit("a date without a time")),
            (_, Some(time)) => Ok(quoted(&format!("{date}T{time}"))),
        }
    }

    fn unfit(&self, wanted: &str) -> String {
        match &self.receiver {
            CellUse::Parameter(CallParameter { name, type_name, .. }) if !type_name.is_empty() => {
                format!("does not fit `{name}: {type_name}`; write {wanted}, or change that type")
            }
            _ => format!("does not fit the others; write {wanted}"),
        }
    }
}

fn empty(parameter: &CallParameter, cell: &str) -> Result<(), String> {
    use ParameterKind::{Mixed, Text, Undeclared};
    let CallParameter { name, type_name, kind, choices, is_optional, .. } = parameter;
    if *is_optional
        || matches!(kind, Undeclared | Text | Mixed)
        || choices.iter().any(|choice| choice == cell)
        || *kind == ParameterKind::Character && cell.len() == 1
    {
        return Ok(());
    }
    Err(format!(
        "does not fit `{name}: {type_name}`; fill it, or give that a default or allow None"
    ))
}

fn quoted(cell: &str) -> Cow<'static, str> {
    Value::from(cell).to_string().into()
}

/// Its receiver sees the same characters whether or not they are in quotes.
fn as_written(cell: &str) -> Cow<'_, str> {
    if numbers::is_json_number(cell) { cell.into() } else { quoted(cell) }
}
