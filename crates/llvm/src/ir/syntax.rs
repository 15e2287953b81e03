//! Splits IR at the commas and spaces that are in no bracket or string, and reads its strings.

use std::fmt::Write;

/// The trimmed, non-empty pieces between the outermost separators.
fn pieces(text: &str, is_separator: impl Fn(u8) -> bool) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        (!rest.is_empty()).then_some(())?;
        let (mut depth, mut is_quoted) = (0, false);
        let end = rest.bytes().position(|byte| {
            match byte {
                b'"' => is_quoted = !is_quoted,
                _ if is_quoted => {}
                b'(' | b'[' | b'{' | b'<' => depth += 1,
                b')' | b']' | b'}' | b'>' => depth -= 1,
                _ => return depth == 0 && is_separator(byte),
            }
            false
        });
        let piece = &rest[..end.unwrap_or(rest.len())];
        rest = end.map_or("", |end| &rest[end + 1..]);
        Some(piece.trim_ascii())
    })
    .filter(|piece| !piece.is_empty())
}

pub fn parts(text: &str) -> impl Iterator<Item = &str> {
    pieces(text, |byte| byte == b',')
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    pieces(text, |byte| byte == b' ' || byte == b'\n')
}

/// Where a slice of `whole` starts in it.
pub fn offset(whole: &str, slice: &str) -> usize {
    slice.as_ptr().addr() - whole.as_ptr().addr()
}

/// `whole` from one of its slices on.
pub fn from<'t>(whole: &'t str, slice: &str) -> &'t str {
    &whole[offset(whole, slice)..]
}

/// The type that the text starts with, and what follows it.
pub fn split_type(text: &str) -> (&str, &str) {
    let continues = |word: &&str| word.starts_with('(') || word.starts_with("addrspace(");
    let next = words(text).skip(1).find(|word| !continues(word));
    let (kind, rest) = text.split_at(next.map_or(text.len(), |word| offset(text, word)));
    (kind.trim_ascii(), rest)
}

/// The name and the inside of `name(…)`.
pub fn split_call(text: &str) -> Option<(&str, &str)> {
    let after_name = match text.get(1..)?.strip_prefix('"') {
        Some(quoted) => quoted.find('"')? + 3,
        None => 0,
    };
    let open = after_name + text[after_name..].find('(')?;
    Some((&text[..open], text[open + 1..].strip_suffix(')')?))
}

/// The name in the object file, for `@name` or `@"name"`.
pub fn symbol(global: &str) -> &str {
    global.trim_start_matches('@').trim_matches('"').trim_start_matches("\\01")
}

/// The bytes of what stood between quotes.
pub fn unescaped(text: &str) -> Vec<u8> {
    let (mut rest, mut bytes) = (text.as_bytes(), Vec::with_capacity(text.len()));
    while let [first, after @ ..] = rest {
        let digits = after.get(..2).filter(|_| *first == b'\\');
        let coded = digits.and_then(|hex| u8::from_str_radix(str::from_utf8(hex).ok()?, 16).ok());
        bytes.push(coded.unwrap_or(*first));
        let is_doubled = *first == b'\\' && after.starts_with(b"\\");
        rest = &after[if coded.is_some() { 2 } else { is_doubled.into() }..];
    }
    bytes
}

/// The bytes of a constant such as `c"ab\00"`.
pub fn string_constant(value: &str) -> Option<Vec<u8>> {
    Some(unescaped(value.strip_prefix("c\"")?.strip_suffix('"')?))
}

/// An array's type and value.
pub fn array_of(bytes: &[u8]) -> String {
    let mut text = format!("[{} x i8] c\"", bytes.len());
    for &byte in bytes {
        match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => text.push(byte.into()),
            _ => _ = write!(text, "\\{byte:02X}"),
        }
    }
    text + "\""
}

/// The line that defines a global with these bytes.
pub fn bytes_global(name: &str, bytes: &[u8]) -> String {
    format!("{name} = private constant {}\n", array_of(bytes))
}

/// The number in `!12`.
pub fn node_number(text: &str) -> Option<u32> {
    text.strip_prefix('!')?.parse().ok()
}

/// The name and node of a last attachment such as `, !dbg !12`, and what comes before it.
pub fn split_attachment(text: &str) -> Option<(&str, &str, u32)> {
    let (rest, node) = text.rsplit_once(' ')?;
    let node = node_number(node)?;
    let (rest, name) = rest.rsplit_once(' ')?;
    Some((rest.strip_suffix(',')?, name.strip_prefix('!')?, node))
}

/// The lowest bits of a number that an integer type such as `i8` holds.
pub fn truncate(number: u64, ir_kind: &str) -> u64 {
    let bits: u32 = ir_kind.trim_start_matches('i').parse().unwrap_or(64);
    number & u64::MAX >> 64u32.saturating_sub(bits).min(63)
}
