//! Undoes the escapes with which a program may print a secret.

use std::ops::Range;

use bstr::ByteSlice;

/// That of a surrogate pair in JSON.
const LONGEST_ESCAPE: usize = 12;
const ENTITIES: [(&str, char); 5] =
    [("&amp;", '&'), ("&lt;", '<'), ("&gt;", '>'), ("&quot;", '"'), ("&apos;", '\'')];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Escaping {
    /// As in JSON and the literals of most languages. `\xf6` is a character.
    Backslash,
    /// The same, but `\xf6` is a byte.
    BackslashBytes,
    Percent,
    /// The same, but `+` is a space.
    Form,
    /// As in XML and HTML.
    Entity,
    /// As in CSV and SQL.
    DoubledQuote,
}

/// What one escape stands for.
#[derive(Clone, Copy)]
enum Decoded {
    Byte(u8),
    Character(char),
}

impl Decoded {
    fn bytes(self, buffer: &mut [u8; 4]) -> &[u8] {
        match self {
            Self::Byte(byte) => {
                buffer[0] = byte;
                &buffer[..1]
            }
            Self::Character(character) => character.encode_utf8(buffer).as_bytes(),
        }
    }
}

/// A text without its escapes.
pub(super) struct Unescaped {
    pub text: Vec<u8>,
    /// Where each escape ends, in this text and in the original.
    ends: Vec<(usize, usize)>,
}

impl Unescaped {
    pub fn original(&self, range: Range<usize>) -> Range<usize> {
        let original = |at: usize| {
            let before = &self.ends[..self.ends.partition_point(|&(end, _)| end <= at)];
            before.last().map_or(at, |&(end, original_end)| original_end + at - end)
        };
        original(range.start)..original(range.end)
    }
}

/// How many bytes at the start of the text belong.
pub(super) fn run_length(text: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    text.iter().position(|&byte| !belongs(byte)).unwrap_or(text.len())
}

/// Whether some way to print a text changes this byte.
pub(super) fn may_be_escaped(byte: u8) -> bool {
    !byte.is_ascii_alphanumeric() && !b"-._".contains(&byte)
}

pub(super) fn may_start_escape(byte: u8) -> bool {
    matches!(byte, b'\\' | b'%' | b'+' | b'&' | b'"' | b'\'')
}

/// Whether an escape such as `\n` or `%20` ends here, so that a word starts after it.
pub(super) fn ends_in_escape(text: &[u8]) -> bool {
    matches!(text, [.., b'\\', _] | [.., b'%', _, _])
}

impl Escaping {
    pub const ALL: [Self; 6] = [
        Self::Backslash,
        Self::BackslashBytes,
        Self::Percent,
        Self::Form,
        Self::Entity,
        Self::DoubledQuote,
    ];

    /// None unless an escape stands for a byte that `matters`. A text that `is_cut` may end in
    /// half an escape.
    pub fn undo(
        self,
        text: &[u8],
        is_cut: bool,
        matters: impl Fn(u8) -> bool,
    ) -> Option<Unescaped> {
        let is_worth_it = match self {
            Self::BackslashBytes => text.find_byte(b'\\').is_some() && text.contains_str("\\x"),
            Self::Form => matters(b' ') && text.find_byte(b'+').is_some(),
            Self::DoubledQuote => matters(b'"') || matters(b'\''),
            _ => true,
        };
        if !is_worth_it {
            return None;
        }
        let (whole, mut buffer) = (text.len(), [0; 4]);
        let text = if is_cut { self.without_half_an_escape(text) } else { text };
        let mut meanings = self.escapes(text).map(|(_, meaning)| meaning);
        if text.len() == whole && !meanings.any(|meaning| matters(meaning.bytes(&mut buffer)[0])) {
            return None;
        }
        let (mut plain, mut ends, mut done) = (Vec::with_capacity(text.len()), Vec::new(), 0);
        for (escape, meaning) in self.escapes(text) {
            plain.extend_from_slice(&text[done..escape.start]);
            plain.extend_from_slice(meaning.bytes(&mut buffer));
            ends.push((plain.len(), escape.end));
            done = escape.end;
        }
        plain.extend_from_slice(&text[done..]);
        ends.push((plain.len(), whole));
        Some(Unescaped { text: plain, ends })
    }

    /// The bytes that start an escape.
    fn openers(self) -> &'static [u8] {
        match self {
            Self::Backslash | Self::BackslashBytes => b"\\",
            Self::Percent => b"%",
            Self::Form => b"%+",
            Self::Entity => b"&",
            Self::DoubledQuote => b"\"'",
        }
    }

    fn without_half_an_escape(self, text: &[u8]) -> &[u8] {
        let tail = text.len().saturating_sub(LONGEST_ESCAPE);
        let last = text[tail..].rfind_byteset(self.openers()).map(|at| tail + at);
        let is_half = |&at: &usize| {
            self.escape(&text[at..]).is_none()
                && text[at + 1..].iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'#')
        };
        &text[..last.filter(is_half).unwrap_or(text.len())]
    }

    fn escapes(self, text: &[u8]) -> impl Iterator<Item = (Range<usize>, Decoded)> {
        let mut at = 0;
        std::iter::from_fn(move || {
            loop {
                let start = at + text[at..].find_byteset(self.openers())?;
                let escape = self.escape(&text[start..]);
                at = start + escape.map_or(1, |(length, _)| length);
                if let Some((_, meaning)) = escape {
                    return Some((start..at, meaning));
                }
            }
        })
    }

    /// The escape that the text starts with, and its length.
    fn escape(self, text: &[u8]) -> Option<(usize, Decoded)> {
        let number = |digits: Range<usize>, radix: u32| {
            text.get(digits)?.iter().try_fold(0u32, |number, &digit| {
                number.checked_mul(radix)?.checked_add(char::from(digit).to_digit(radix)?)
            })
        };
        let byte = |length: usize, code: u32| Some((length, Decoded::Byte(code.try_into().ok()?)));
        let character =
            |length: usize, code: u32| Some((length, Decoded::Character(char::from_u32(code)?)));
        let closed = |start: usize, radix: u32, closer: u8| {
            let digits = &text[start..text.len().min(LONGEST_ESCAPE)];
            let end = start + run_length(digits, |digit| digit.is_ascii_hexdigit());
            (end > start && text.get(end) == Some(&closer)).then_some(())?;
            character(end + 1, number(start..end, radix)?)
        };
        match *text {
            [b'%', ..] => byte(3, number(1..3, 16)?),
            [b'+', ..] => Some((1, Decoded::Byte(b' '))),
            [b'&', b'#', b'x' | b'X', ..] => closed(3, 16, b';'),
            [b'&', b'#', ..] => closed(2, 10, b';'),
            [b'&', ..] => {
                let (name, meaning) =
                    ENTITIES.iter().find(|(name, _)| text.starts_with_str(name))?;
                Some((name.len(), Decoded::Character(*meaning)))
            }
            [b'\\', b'x', ..] if self == Self::BackslashBytes => byte(4, number(2..4, 16)?),
            [b'\\', b'x', ..] => character(4, number(2..4, 16)?),
            [b'\\', b'0'..=b'3', ..] => byte(4, number(1..4, 8)?),
            [b'\\', b'U', ..] => character(10, number(2..10, 16)?),
            [b'\\', b'u', b'{', ..] => closed(3, 16, b'}'),
            [b'\\', b'u', ..] => match number(2..6, 16)? {
                high @ 0xd800..0xdc00 if text[6..].starts_with(b"\\u") => {
                    let low = number(8..12, 16)?.checked_sub(0xdc00)?;
                    character(12, 0x10000 + ((high - 0xd800) << 10) + low)
                }
                code => character(6, code),
            },
            [b'\\', letter @ (b'b' | b'f' | b'n' | b'r' | b't'), ..] => {
                Some((2, Decoded::Byte(b"\x08\x0c\n\r\t"[b"bfnrt".find_byte(letter)?])))
            }
            [b'\\', mark, ..] if mark.is_ascii_punctuation() || mark == b' ' => {
                Some((2, Decoded::Byte(mark)))
            }
            [quote @ (b'"' | b'\''), next, ..] if next == quote => Some((2, Decoded::Byte(quote))),
            _ => None,
        }
    }
}
