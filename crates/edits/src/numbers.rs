//! Edits of the numbers in a text.

use fastrand::Rng;

use crate::pieces::{is_number, tokens};
use crate::splice::{Edit, Splice};

pub(crate) const WAYS: [&str; 9] =
    ["sign", "digit", "same width", "step", "nearby", "scale", "zero or one", "constant", "power"];

/// `constants` are numbers that the program knows. None if the text has no digit.
pub(crate) fn edit(text: &str, constants: &[u128], random: &mut Rng) -> Option<Edit> {
    let mut numbers = tokens(text);
    numbers.retain(|span| is_number(&text[span.clone()]));
    let span = random.choice(numbers)?;
    let (before, digits) = (&text[..span.start], &text[span.clone()]);
    let starts_a_number =
        |it: &str| !it.ends_with(|last: char| last.is_alphanumeric() || last == '.');
    let value = digits.parse::<u128>().ok().filter(|&value| value < 1 << 100);
    let constant = random.choice(constants).copied().filter(|&it| it < 1 << 26);
    let (way, new) = match random.u8(..20) {
        0 | 1 => {
            return match before.strip_suffix('-') {
                Some(rest) if starts_a_number(rest) => {
                    Some(("sign", Splice::removal(rest.len()..span.start)))
                }
                _ => starts_a_number(before).then(|| ("sign", Splice::insertion(span.start, "-"))),
            };
        }
        2..=4 => {
            let at = random.usize(span);
            return Some(("digit", Splice::new(at..at + 1, [random.u8(b'0'..=b'9')])));
        }
        5..=7 => {
            let least = value.and(10_u128.checked_pow(digits.len() as u32 - 1))?;
            let low = if digits.len() == 1 || digits.starts_with('0') { 0 } else { least };
            ("same width", random.u128(low..least.checked_mul(10)?))
        }
        8..=11 => {
            let step = if random.bool() { 1 } else { random.u128(1..=12) };
            ("step", if random.bool() { value? + step } else { value?.checked_sub(step)? })
        }
        12 | 13 => ("nearby", random.u128(..=2 * value? + 1)),
        14..=16 => {
            let factor = *random.choice(&[2, 10, 10, 1000, constant.unwrap_or(3).max(2)])?;
            let part = random.u128(..factor) * u128::from(random.bool());
            ("scale", if random.bool() { value? * factor + part } else { value? / factor })
        }
        17 => ("zero or one", random.u128(..2)),
        18 => ("constant", (constant? + random.u128(..3)).checked_sub(1)?),
        _ => {
            let base = if random.bool() { 2 } else { 10_u128 };
            ("power", base.pow((value? + 1).ilog(base) + random.u32(..2)) + random.u128(..3) - 1)
        }
    };
    // Two digits may well be a field of a date or a time.
    let is_padded = digits.len() > 1 && digits.starts_with('0')
        || digits.len() == 2
            && before.ends_with(['-', ':', 'T'])
            && !starts_a_number(&before[..before.len() - 1]);
    let width = if is_padded { digits.len() } else { 1 };
    Some((way, Splice::new(span, format!("{new:0width$}"))))
}
