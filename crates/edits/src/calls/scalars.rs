//! Edits of a number or a text in a call.

use fastrand::Rng;

use super::literals::CodeLiterals;
use crate::dictionary::EditDictionary;
use crate::spans::tokens;
use crate::text::{edit_number, edit_text};

const LONGEST_TEXT: usize = 2000;
const EDGE_INTEGERS: [i128; 16] = [0, 0, 1, 1, -1, -1, 2, 3, 4, 5, 10, -2, -10, 100, 1000, 1 << 53];
const EDGE_FLOATS: [f64; 16] = [
    0.0,
    -0.0,
    0.5,
    -0.5,
    1.0,
    -1.0,
    0.1,
    0.999_999,
    1.5,
    2.5,
    1e-7,
    1e16,
    1e300,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
];
/// What programmers tend to forget that a text may hold.
const ODD_TEXTS: [&str; 40] = [
    " ", " ", "  ", "\n", "\n", "\r\n", "\r", "\t", "\\", "\"", "'", "-", "-", "+", ".", ".", ",",
    "/", ":", ";", "_", "*", "%", "#", "(", ")", "[", "{", "}", "0", "0", "1", "a", "A", "é", "ß",
    "中", "٣", "\u{a0}", "\0",
];

pub(super) struct ScalarEditor {
    pub literals: CodeLiterals,
    pub dictionary: EditDictionary,
}

impl ScalarEditor {
    pub fn new(literals: CodeLiterals) -> Self {
        let mut dictionary = EditDictionary::default();
        let texts =
            literals.texts.iter().chain(&literals.edited_texts).filter(|text| !text.is_empty());
        let numbers = literals.numbers.iter().chain(&literals.edited_numbers);
        texts.chain(numbers).for_each(|literal| dictionary.add_literal(literal));
        Self { literals, dictionary }
    }

    pub fn integer(&self, digits: &str, random: &mut Rng) -> Option<String> {
        let known = self.literals.number(random).and_then(|text| text.parse::<f64>().ok());
        let (old, step) = (digits.parse::<i128>().unwrap_or(0), random.i128(-1..=1));
        let new =
            match random.u8(..12) {
                0..=2 => *random.choice(&EDGE_INTEGERS)?,
                3 | 4 => old.checked_add(random.i128(-3..=3))?,
                5 | 6 => (known? as i128).checked_add(step)?,
                7 => old.checked_neg()?,
                // Just below a round number is where rounding carries.
                8 => {
                    let power =
                        random.choice([10_i128, 1000, 1024, 60])?.checked_pow(random.u32(1..7))?;
                    power
                        .checked_sub(random.i128(0..=power / 2000 + 1))?
                        .checked_mul(if old < 0 { -1 } else { 1 })?
                }
                _ => {
                    let (_, splice) = edit_number(digits, &self.dictionary.numbers, random)?;
                    str::from_utf8(&splice.apply(digits.as_bytes())).ok()?.parse().ok()?
                }
            };
        Some(new.to_string())
    }

    pub fn float(&self, text: &str, random: &mut Rng) -> Option<String> {
        let old = text.parse::<f64>().ok().filter(|old| old.is_finite()).unwrap_or(1.0);
        let known = self.literals.number(random).and_then(|text| text.parse::<f64>().ok());
        let small = 10_f64.powi(-random.i32(1..5)) * if random.bool() { 1.0 } else { -1.0 };
        let new = match random.u8(..10) {
            0 | 1 => *random.choice(&EDGE_FLOATS)?,
            2 => -old,
            3 => old * 10_f64.powi(random.i32(-4..=4)),
            4 => old.round() + small * f64::from(random.u8(..2)),
            5 => old.floor() + 0.5,
            6 => known? + small * f64::from(random.u8(..2)),
            7 => (old * 200.0 * random.f64()).round() / 100.0,
            _ => {
                self.integer(&(old as i64).to_string(), random)?.parse::<f64>().ok()? + old.fract()
            }
        };
        Some(format!("{new:?}"))
    }

    /// `donor` is a text that plays the same part.
    pub fn text(&self, text: &str, donor: &str, random: &mut Rng) -> Option<String> {
        let piece = match self.literals.text(random).filter(|_| random.u8(..5) < 3) {
            Some(literal) => literal,
            None => (*random.choice(&ODD_TEXTS)?).to_owned(),
        };
        let piece = if random.u8(..10) == 0 { escaped(&piece, random)? } else { piece };
        let span = random.choice(tokens(text)).unwrap_or(0..0);
        let (before, token, after) = (&text[..span.start], &text[span.clone()], &text[span.end..]);
        let new = match random.u8(..32) {
            0 => String::new(),
            1 | 2 => piece,
            3..=5 => format!("{text}{piece}"),
            6 | 7 => format!("{piece}{text}"),
            8..=10 => format!("{before}{piece}{token}{after}"),
            11 => format!("{before} {piece} {token}{after}"),
            12..=14 => format!("{before}{piece}{after}"),
            15 => format!("{before}{token}{token}{after}"),
            16 => if random.bool() { before } else { after }.to_owned(),
            17 => {
                if random.bool() {
                    text.to_uppercase()
                } else {
                    text.to_lowercase()
                }
            }
            18 => format!("{text}{}{donor}", if random.bool() { &piece } else { "" }),
            _ => String::from_utf8(
                edit_text(text, donor, &self.dictionary, random)?.1.apply(text.as_bytes()),
            )
            .ok()?,
        };
        (new.len() <= LONGEST_TEXT.max(text.len())).then_some(new)
    }
}

/// One of its characters as a URL, a page or a string literal would have it.
fn escaped(text: &str, random: &mut Rng) -> Option<String> {
    let code = u32::from(random.choice(Vec::from_iter(text.chars()))?);
    Some(match random.u8(..5) {
        0 | 1 => format!("%{code:02X}"),
        2 => format!("&#{code};"),
        3 => format!("\\x{code:02x}"),
        _ => format!("\\u{code:04x}"),
    })
}
