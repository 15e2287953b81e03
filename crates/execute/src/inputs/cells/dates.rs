//! Dates and times as spreadsheets write them, put in ISO 8601.

use std::sync::LazyLock;

use jiff::civil::{Date, Time};
use regex::Regex;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

static DATE: LazyLock<Regex> = LazyLock::new(|| {
    let part = r"([0-9]{1,4}|[A-Za-z]{3,9})";
    let parts = format!(r"{part}([-/ ]|\. ?){part}(?:[-/ ]|[.,] ?)([0-9]{{1,4}})");
    Regex::new(&format!(r"^(?:{parts}|([0-9]{{8}}))(?:(?:T|,? +)(.+))?$")).expect("a valid pattern")
});
static TIME: LazyLock<Regex> = LazyLock::new(|| {
    let clock = r"([0-9]{1,2}):([0-9]{2})(?::([0-9]{2})(?:[.,]([0-9]{1,6})0*)?)?";
    let zone = r"(?:(Z|UTC)|([-+](?:[01][0-9]|2[0-3]))(?::?([0-5][0-9]))?)?";
    Regex::new(&format!(r"^{clock}\s?(?i:([ap])m)? ?{zone}$")).expect("a valid pattern")
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum DateOrder {
    DayFirst,
    MonthFirst,
}

/// A cell that is a date in at least one order, perhaps with a time of day.
#[derive(Debug)]
pub(super) struct DateCell {
    day_first: Option<Date>,
    month_first: Option<Date>,
    /// It has dots, which go with the day first unless other cells show otherwise.
    is_dotted: bool,
    pub time: Option<String>,
}

impl DateCell {
    pub fn parse(cell: &str) -> Option<Self> {
        let found = DATE.captures(cell.trim())?;
        let part = |at| found.get(at).map_or("", |part| part.as_str());
        let [first, second, third] = match part(5) {
            "" => [part(1), part(3), part(4)],
            digits => [&digits[..4], &digits[4..6], &digits[6..]],
        };
        let is_name = |part: &str| part.starts_with(char::is_alphabetic);
        let [day_first, month_first] = match () {
            () if first.len() == 4 && !is_name(first) => [date(first, second, third); 2],
            () if is_name(first) => [date(third, first, second); 2],
            () if is_name(second) => [date(third, second, first); 2],
            () => [date(third, second, first), date(third, first, second)],
        };
        day_first.or(month_first)?;
        let time = if part(6).is_empty() { None } else { Some(iso_time(part(6))?) };
        Some(Self { day_first, month_first, is_dotted: part(2).starts_with('.'), time })
    }

    pub fn proves(&self) -> Option<DateOrder> {
        match (self.day_first, self.month_first) {
            (Some(_), None) => Some(DateOrder::DayFirst),
            (None, Some(_)) => Some(DateOrder::MonthFirst),
            _ => None,
        }
    }

    /// None if it does not fit the order, or needs one.
    pub fn date(&self, order: Option<DateOrder>) -> Option<Date> {
        match order.or(self.is_dotted.then_some(DateOrder::DayFirst)) {
            Some(DateOrder::DayFirst) => self.day_first,
            Some(DateOrder::MonthFirst) => self.month_first,
            None => self.day_first.filter(|_| self.day_first == self.month_first),
        }
    }
}

/// A year of two digits is no year: it leaves both the century and the order open.
fn date(year: &str, month: &str, day: &str) -> Option<Date> {
    let name = month.to_ascii_lowercase();
    let named = || (1..).zip(MONTHS).find(|(_, full)| full.starts_with(&name)).map(|(at, _)| at);
    let year = year.parse().ok().filter(|&number| year.len() == 4 && number > 0)?;
    Date::new(year, month.parse().ok().or_else(named)?, day.parse().ok()?).ok()
}

/// In a form that every Python reads.
pub(super) fn iso_time(cell: &str) -> Option<String> {
    let found = TIME.captures(cell.trim())?;
    let part = |at| found.get(at).map(|part| part.as_str());
    let number = |at| part(at).unwrap_or("0").parse::<i8>().ok();
    let hour = match (number(1)?, part(5)) {
        (hour, None) => hour,
        (hour @ 1..=12, Some(half)) => hour % 12 + 12 * i8::from(half.eq_ignore_ascii_case("p")),
        _ => return None,
    };
    let clock = Time::new(hour, number(2)?, number(3)?, 0).ok()?;
    let fraction = part(4).filter(|digits| digits.bytes().any(|digit| digit != b'0'));
    let fraction = fraction.map(|digits| format!(".{digits:0<6}")).unwrap_or_default();
    let zone = match (part(6), part(7)) {
        (Some(_), _) => "+00:00".to_owned(),
        (_, Some(hours)) => format!("{hours}:{}", part(8).unwrap_or("00")),
        _ => String::new(),
    };
    Some(format!("{clock}{fraction}{zone}"))
}
