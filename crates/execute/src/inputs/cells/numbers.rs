//! Numbers as spreadsheets write them: with a decimal point or comma, groups and a currency.

const CURRENCIES: [&str; 24] = [
    "US$", "R$", "$", "€", "£", "¥", "₹", "₩", "₽", "₺", "zł", "Kč", "kr", "USD", "EUR", "GBP",
    "CHF", "JPY", "CAD", "AUD", "SEK", "NOK", "DKK", "PLN",
];
const GROUP_MARKS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];
/// A sign before this many digits makes a telephone number.
const PHONE_DIGITS: usize = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    pub const BOTH: [Self; 2] = [Self::Point, Self::Comma];
}

/// A cell that is a number with at least one of the decimal marks.
#[derive(Debug)]
pub(super) struct WrittenNumber<'c> {
    /// As JSON, for each of [`DecimalMark::BOTH`].
    readings: [Option<String>; 2],
    /// A currency, or `%`.
    pub unit: Option<&'static str>,
    /// Without sign and unit.
    digits: &'c str,
    has_plus: bool,
}

impl<'c> WrittenNumber<'c> {
    pub fn parse(cell: &'c str) -> Option<Self> {
        let (outer_sign, rest) = sign(cell.trim());
        let (unit, rest) = unit(rest);
        let (sign, digits) = if outer_sign.is_some() { (outer_sign, rest) } else { sign(rest) };
        if !digits.starts_with(|first: char| first.is_ascii_digit() || ".,".contains(first)) {
            return None;
        }
        let minus = if sign == Some('-') { "-" } else { "" };
        let readings = DecimalMark::BOTH.map(|mark| as_json(minus, digits, mark));
        let has_plus = sign == Some('+');
        readings.iter().any(Option::is_some).then_some(Self { readings, unit, digits, has_plus })
    }

    pub fn with(&self, mark: DecimalMark) -> Option<&str> {
        self.readings[mark as usize].as_deref()
    }

    /// The mark that its file must use.
    pub fn proves(&self) -> Option<DecimalMark> {
        match self.readings {
            [Some(_), None] => Some(DecimalMark::Point),
            [None, Some(_)] => Some(DecimalMark::Comma),
            _ => None,
        }
    }

    /// `1,234` and `1.234` are each a little over one, or over a thousand.
    pub fn is_ambiguous(&self) -> bool {
        matches!(&self.readings, [Some(point), Some(comma)] if point != comma)
    }

    /// None if it is ambiguous and there is no `mark`.
    pub fn read(&self, mark: Option<DecimalMark>) -> Option<&str> {
        let mark =
            if self.is_ambiguous() { mark } else { self.proves().or(Some(DecimalMark::Point)) };
        self.with(mark?)
    }

    /// As `007` is, or a telephone number.
    pub fn is_like_code(&self) -> bool {
        let is_padded = matches!(self.digits.as_bytes(), [b'0', b'0'..=b'9', ..]);
        let is_phone = self.has_plus && self.digits.len() >= PHONE_DIGITS;
        (is_padded || is_phone) && self.unit.is_none() && !self.digits.contains(['.', ','])
    }

    /// As `10.100.200.250` is.
    pub fn is_like_address(&self) -> bool {
        self.digits.matches('.').count() > 2 && !self.digits.contains(',')
    }

    /// Whether it could be several numbers, as `1,2` or `100 200`, given what may separate those.
    pub fn is_like_list(&self, separators: &[char]) -> bool {
        let splits = |separator: &char| {
            self.digits.contains(*separator)
                && self.digits.split(*separator).all(is_digits)
                && (*separator == ' ' || self.proves() == Some(DecimalMark::Comma))
        };
        self.unit.is_none() && separators.iter().any(splits)
    }
}

fn sign(text: &str) -> (Option<char>, &str) {
    match (text.strip_prefix(['-', '−']), text.strip_prefix('+')) {
        (Some(rest), _) => (Some('-'), rest),
        (_, Some(rest)) => (Some('+'), rest),
        _ => (None, text),
    }
}

fn unit(text: &str) -> (Option<&'static str>, &str) {
    let is_digit = |letter: char| letter.is_ascii_digit();
    if text.starts_with(is_digit) && text.ends_with(is_digit) {
        return (None, text);
    }
    let strip = |unit: &'static str| {
        // `EUR12` is more likely a code.
        let is_apart = |rest: &&str| !unit.starts_with(char::is_alphabetic) || rest.trim() != *rest;
        let before = text.strip_prefix(unit).filter(|rest| unit.ends_with('$') || is_apart(rest));
        let rest = before.or_else(|| text.strip_suffix(unit).filter(is_apart))?;
        Some((Some(unit), rest.trim()))
    };
    CURRENCIES.into_iter().chain(["%"]).find_map(strip).unwrap_or((None, text))
}

pub(super) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn as_json(minus: &str, text: &str, mark: DecimalMark) -> Option<String> {
    let (decimal, group) = if mark == DecimalMark::Point { ('.', ',') } else { (',', '.') };
    let (mantissa, exponent) = text.split_at(text.find(['e', 'E']).unwrap_or(text.len()));
    if let Some(power) = exponent.get(1..)
        && !is_digits(power.strip_prefix(['-', '+']).unwrap_or(power))
    {
        return None;
    }
    let (whole, fraction) = match mantissa.split_once(decimal) {
        Some((whole, fraction)) => (whole, Some(is_digits(fraction).then_some(fraction)?)),
        None => (mantissa, None),
    };
    let whole = match whole.chars().find(|letter| !letter.is_ascii_digit()) {
        None if whole.is_empty() && (fraction.is_none() || decimal == ',') => return None,
        None => whole.to_owned(),
        Some(found) if exponent.is_empty() && (found == group || GROUP_MARKS.contains(&found)) => {
            ungrouped(whole, found)?
        }
        Some(_) => return None,
    };
    let whole = Some(whole.trim_start_matches('0')).filter(|rest| !rest.is_empty()).unwrap_or("0");
    let point = if fraction.is_some() { "." } else { "" };
    Some([minus, whole, point, fraction.unwrap_or_default(), exponent].concat())
}

fn ungrouped(text: &str, mark: char) -> Option<String> {
    let groups: Vec<_> = text.split(mark).collect();
    let [first, middle @ .., last] = groups.as_slice() else { return None };
    let all_have = |length| middle.iter().all(|group| group.len() == length);
    // In India, a hundred thousand is 1,00,000.
    let is_regular =
        first.len() <= 3 && all_have(3) || mark == ',' && first.len() <= 2 && all_have(2);
    let is_number = groups.iter().all(|group| is_digits(group)) && !first.starts_with('0');
    (is_regular && is_number && last.len() == 3).then(|| groups.concat())
}

pub(super) fn is_json_number(cell: &str) -> bool {
    cell.starts_with(|first: char| first.is_ascii_digit() || first == '-')
        && cell.ends_with(|last: char| last.is_ascii_digit())
        && serde_json::from_str::<serde_json::Number>(cell).is_ok()
}

/// Whether programs read it as it is, as they do `+1`, `.5` and `nan`.
pub(super) fn is_plain(cell: &str) -> bool {
    cell.trim().parse::<f64>().is_ok()
}

pub(super) fn is_not_finite(cell: &str) -> bool {
    is_plain(cell) && !cell.contains(|letter: char| letter.is_ascii_digit())
}

/// Whether a JSON number has no fraction, and is short enough to write out.
pub(super) fn is_whole(number: &str) -> bool {
    const LONGEST: i64 = 4000;
    let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let fraction = mantissa.split_once('.').map_or("", |(_, fraction)| fraction);
    let zeros =
        mantissa.bytes().rev().filter(|&byte| byte != b'.').take_while(|&byte| byte == b'0');
    let needed = fraction.len() as i64 - zeros.count() as i64;
    exponent.parse().is_ok_and(|exponent: i64| (needed..=LONGEST).contains(&exponent))
}
