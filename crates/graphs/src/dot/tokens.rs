//! The words and punctuation of DOT.

use super::BadDot;

const SIGNS: [&str; 11] = ["->", "--", "{", "}", "[", "]", "=", ";", ",", ":", "+"];
const KEYWORDS: [&str; 6] = ["strict", "digraph", "graph", "subgraph", "node", "edge"];

#[derive(PartialEq)]
pub enum Token {
    /// Punctuation or a keyword.
    Fixed(&'static str),
    /// Without its quotes and escapes.
    Name(String),
}

/// Each token with its line.
pub fn split(text: &str) -> Result<Vec<(Token, usize)>, BadDot> {
    let mut rest = text.trim_start_matches('\u{feff}');
    let mut line = 1;
    let mut tokens = Vec::new();
    while let Some(first) = rest.chars().next() {
        let (token, length) = next(first, rest).map_err(|problem| BadDot { line, problem })?;
        tokens.extend(token.map(|token| (token, line)));
        line += rest[..length].matches('\n').count();
        rest = &rest[length..];
    }
    Ok(tokens)
}

/// What `text` starts with, unless that is a space or a comment, and its length.
fn next(first: char, text: &str) -> Result<(Option<Token>, usize), String> {
    if first.is_whitespace() {
        return Ok((None, first.len_utf8()));
    }
    if first == '#' || text.starts_with("//") {
        return Ok((None, text.find('\n').unwrap_or(text.len())));
    }
    if let Some(comment) = text.strip_prefix("/*") {
        return Ok((None, comment.find("*/").ok_or("this comment is never closed")? + 4));
    }
    let (token, length) = match SIGNS.into_iter().find(|sign| text.starts_with(sign)) {
        Some(sign) => (Token::Fixed(sign), sign.len()),
        None if first == '"' => quoted(text).ok_or("this quote is never closed")?,
        None if first == '<' => markup(text).ok_or("this < is never closed")?,
        None => word(text).ok_or_else(|| format!("{first:?} must be inside quotes"))?,
    };
    Ok((Some(token), length))
}

fn quoted(text: &str) -> Option<(Token, usize)> {
    let mut name = String::new();
    let mut letters = text.char_indices().skip(1).peekable();
    loop {
        match letters.next()? {
            (at, '"') => return Some((Token::Name(name), at + 1)),
            (_, '\\') => match letters.next()?.1 {
                '\n' => {}
                '\r' => drop(letters.next_if(|&(_, letter)| letter == '\n')),
                'n' | 'l' | 'r' => name.push('\n'),
                letter @ ('"' | '\\') => name.push(letter),
                letter => name.extend(['\\', letter]),
            },
            (_, letter) => name.push(letter),
        }
    }
}

fn markup(text: &str) -> Option<(Token, usize)> {
    let mut depth = 0;
    let end = text.bytes().position(|byte| {
        depth += isize::from(byte == b'<') - isize::from(byte == b'>');
        depth == 0
    })?;
    Some((Token::Name(text[1..end].to_owned()), end + 1))
}

fn word(text: &str) -> Option<(Token, usize)> {
    let is_part = |c: char| c.is_alphanumeric() || c == '_' || c == '.';
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let length = text.len() - unsigned.strip_prefix(is_part)?.trim_start_matches(is_part).len();
    let word = &text[..length];
    let keyword = KEYWORDS.into_iter().find(|keyword| keyword.eq_ignore_ascii_case(word));
    Some((keyword.map_or_else(|| Token::Name(word.to_owned()), Token::Fixed), length))
}
