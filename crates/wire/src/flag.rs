//! The bits of a tally's `flags`: the sorts of value that a site has seen.

pub const NULL: u32 = 1 << 0;
pub const FALSE: u32 = 1 << 1;
pub const TRUE: u32 = 1 << 2;
pub const NEGATIVE: u32 = 1 << 3;
pub const ZERO: u32 = 1 << 4;
pub const POSITIVE: u32 = 1 << 5;
pub const NAN: u32 = 1 << 6;
pub const INFINITE: u32 = 1 << 7;
pub const EMPTY: u32 = 1 << 8;
pub const SINGLE: u32 = 1 << 9;
pub const MANY: u32 = 1 << 10;
pub const ASCII: u32 = 1 << 11;
pub const NON_ASCII: u32 = 1 << 12;
pub const DIGIT: u32 = 1 << 13;
pub const NO_DIGIT: u32 = 1 << 14;
pub const SPECIAL: u32 = 1 << 15;
pub const NO_SPECIAL: u32 = 1 << 16;
pub const OBJECT: u32 = 1 << 17;
pub const UNREADABLE: u32 = 1 << 18;

pub fn of_bool(truth: bool) -> u32 {
    if truth { TRUE } else { FALSE }
}

#[inline]
pub fn of_number(number: f64) -> u32 {
    let sign = match number.partial_cmp(&0.0) {
        Some(std::cmp::Ordering::Less) => NEGATIVE,
        Some(std::cmp::Ordering::Equal) => ZERO,
        Some(std::cmp::Ordering::Greater) => POSITIVE,
        None => NAN,
    };
    if number.is_infinite() { sign | INFINITE } else { sign }
}

#[inline]
pub fn of_length(length: u64) -> u32 {
    EMPTY << length.min(2)
}

/// That a text lacks something is known only when `characters` is the `whole` of it.
pub fn of_text(characters: impl Iterator<Item = char>, whole: bool) -> u32 {
    let has = characters.fold(0, |has, character| {
        has | if character.is_ascii() {
            IN_ASCII[character as usize]
        } else {
            NON_ASCII | if character.is_alphanumeric() { 0 } else { SPECIAL }
        }
    });
    if whole { with_opposites(has) } else { has }
}

/// `of_text` for a whole text that is known to be ASCII.
#[inline]
pub fn of_ascii(text: &[u8]) -> u32 {
    with_opposites(text.iter().fold(0, |has, &byte| has | IN_ASCII[usize::from(byte & 127)]))
}

#[inline]
fn with_opposites(has: u32) -> u32 {
    let lacks = |flag: u32, opposite: u32| if has & flag == 0 { opposite } else { 0 };
    has | lacks(NON_ASCII, ASCII) | lacks(DIGIT, NO_DIGIT) | lacks(SPECIAL, NO_SPECIAL)
}

const IN_ASCII: [u32; 128] = {
    let mut flags = [SPECIAL; 128];
    let mut byte = 0u8;
    while byte < 128 {
        if byte.is_ascii_alphanumeric() {
            flags[byte as usize] = if byte.is_ascii_digit() { DIGIT } else { 0 };
        }
        byte += 1;
    }
    flags
};
