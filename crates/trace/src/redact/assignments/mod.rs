//! Finds values that a text gives to the name of a secret: in JSON, XML, a table, a URL, a header,
//! a command line, a file of settings or source code.

mod layouts;

use std::ops::Range;

use bstr::ByteSlice;

use super::escapes::run_length;
use super::names::{Secrecy, SecretNames, is_next_name, is_value_field};

/// A longer name or value is not looked for, so that no text takes long to search.
const LONGEST_NAME: usize = 64;
const LONGEST_VALUE: usize = 4096;
const SCHEMES: [&str; 4] = ["Bearer ", "Basic ", "Token ", "token "];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TextSyntax {
    Data,
    /// Only what stands in quotes is a value.
    Code,
}

pub(super) fn find(
    text: &[u8],
    syntax: TextSyntax,
    names: &SecretNames,
    found: &mut Vec<Range<usize>>,
) {
    if !names.may_be_in(text) {
        return;
    }
    let search = TextSearch { text, syntax, names };
    for (at, &byte) in text.iter().enumerate() {
        let value = match byte {
            b':' if text[at..].starts_with(b"://") => search.in_url(at + 3),
            b'=' | b':' => search.assigned(at, found),
            b'>' => search.in_element(at),
            b' ' => search.after_word(at),
            b',' | b'(' if syntax == TextSyntax::Code => search.argument(at),
            _ => continue,
        };
        found.extend(value);
    }
    if syntax == TextSyntax::Data {
        search.in_table(found);
    }
}

struct TextSearch<'s> {
    text: &'s [u8],
    syntax: TextSyntax,
    names: &'s SecretNames,
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

fn is_quote(byte: u8) -> bool {
    byte == b'"' || byte == b'\''
}

impl TextSearch<'_> {
    fn rest_at(&self, start: usize) -> &[u8] {
        &self.text[start.min(self.text.len())..self.text.len().min(start + LONGEST_VALUE)]
    }

    fn skip(&self, start: usize, bytes: &[u8]) -> usize {
        start + run_length(self.rest_at(start), |byte| bytes.contains(&byte))
    }

    /// The name that ends here, or before a few of the bytes to pass over, and where it starts.
    fn name_before(&self, end: usize, passed_over: &[u8]) -> (usize, &str) {
        let before = |end: usize| self.text[end.saturating_sub(LONGEST_NAME)..end].iter().rev();
        let end = end - before(end).take_while(|byte| passed_over.contains(byte)).count();
        let start = end - before(end).take_while(|&&byte| is_name_byte(byte)).count();
        (start, str::from_utf8(&self.text[start..end]).unwrap_or_default())
    }

    fn secret(&self, value: Range<usize>, secrecy: Secrecy) -> Option<Range<usize>> {
        let text = &self.text[value.clone()];
        let scheme = SCHEMES.iter().find(|scheme| text.starts_with_str(scheme));
        let value = value.start + scheme.map_or(0, |scheme| scheme.len())..value.end;
        secrecy.covers(&self.text[value.clone()]).then_some(value)
    }

    /// `NAME = VALUE`, `"NAME": VALUE`, `NAME == VALUE`, `NAME: TYPE = VALUE`, `--NAME=VALUE`.
    /// The items of a list go to `items`.
    fn assigned(&self, at: usize, items: &mut Vec<Range<usize>>) -> Option<Range<usize>> {
        let (name_start, name) = self.name_before(at, b" \t\"'\\[]!");
        let is_setting =
            name.starts_with('-') || !name.bytes().any(|byte| byte.is_ascii_lowercase());
        let secrecy = match self.syntax {
            TextSyntax::Data if is_setting && self.text[at] == b'=' => {
                self.names.secrecy_of_setting(name)
            }
            _ => self.names.secrecy(name),
        };
        let secrecy = secrecy
            .or_else(|| is_value_field(name).then(|| self.secrecy_of_record(name_start))?)?;
        if self.text[at..].starts_with(b"::") || self.text[..at].ends_with(b"[secret") {
            return None;
        }
        let start = self.skip(self.skip(at + 1, b"=>"), b" \t");
        let is_json = self.text[..at].ends_with(b"\"") && self.text[..name_start].ends_with(b"\"");
        let value =
            if is_json && self.text[at] == b':' { self.string(start) } else { self.quoted(start) };
        if let Some(value) = value.or_else(|| self.on_next_line(at, start)) {
            return self.secret(value, secrecy);
        }
        // Under `password`, a list is more often one of complaints about it.
        let is_plural = name.ends_with(['s', 'S']) || secrecy == Secrecy::Declared;
        let of_items = if is_plural { secrecy } else { secrecy.min(Secrecy::IfMixed) };
        items.extend(self.items(start).into_iter().filter_map(|item| self.secret(item, of_items)));
        if let Some(block) = self.block(name_start, start) {
            return self.secret(block, secrecy);
        }
        let is_tight = start == at + 1 && name_start + name.len() == at && self.text[at] == b'=';
        if self.syntax == TextSyntax::Code {
            let type_name = run_length(self.rest_at(start), |byte| {
                byte.is_ascii_alphanumeric() || b" &'[]|_".contains(&byte)
            });
            if self.text[at] == b':' && self.rest_at(start + type_name).starts_with(b"=") {
                return self.secret(self.quoted(self.skip(start + type_name + 1, b" "))?, secrecy);
            }
            // In a connection string, `password=…` is data. In a call, it passes a variable.
            let line = self.text[at.saturating_sub(LONGEST_VALUE)..at].lines().next_back()?;
            let is_in_quotes = line.iter().filter(|&&byte| is_quote(byte)).count() % 2 == 1;
            let value = (is_tight && is_in_quotes).then(|| self.bare(start))?;
            return self.secret(value, secrecy.min(Secrecy::IfMixed));
        }
        let value = self.bare(start);
        // A traceback quotes code, and "password: too short" is a message.
        let is_code = matches!(self.text.get(value.end), Some(b'(' | b'['));
        let goes_on =
            matches!(self.text[value.end..], [b' ', next, ..] if next.is_ascii_alphabetic());
        match secrecy {
            _ if is_code => None,
            Secrecy::Usual if goes_on && !is_tight => self.secret(value, Secrecy::IfMixed),
            _ => self.secret(value, secrecy),
        }
    }

    /// A [`Self::string`], unless its quote rather closes a text, as in `"password: " + value`.
    fn quoted(&self, start: usize) -> Option<Range<usize>> {
        let opens = |first: &u8| !b" ,)".contains(first);
        self.string(start).filter(|value| self.text.get(value.start).is_some_and(opens))
    }

    /// What is between the quotes that open here. The text may end first, if it was cut.
    fn string(&self, start: usize) -> Option<Range<usize>> {
        let rest = self.rest_at(start);
        let (opening, closing) = match *rest {
            [b'\\', b'"', ..] => (2, &rest[..2]),
            [quote, ..] if is_quote(quote) => (1, &rest[..1]),
            [b'b' | b'r' | b'u', quote, ..] if is_quote(quote) => (2, &rest[1..2]),
            _ => return None,
        };
        let mut end = opening;
        while end < rest.len() && !rest[end..].starts_with(closing) {
            match rest[end] {
                b'\n' => return None,
                b'\\' => end += 2,
                _ => end += 1,
            }
        }
        Some(start + opening..start + end.min(rest.len()))
    }

    fn bare(&self, start: usize) -> Range<usize> {
        let rest = self.rest_at(start);
        let scheme = SCHEMES.iter().find(|scheme| rest.starts_with_str(scheme));
        let scheme = scheme.map_or(0, |scheme| scheme.len());
        let belongs =
            |byte: u8| !byte.is_ascii_whitespace() && !b"\"'`,;&\\<>()[]{}\0".contains(&byte);
        start..start + scheme + run_length(&rest[scheme..], belongs)
    }

    /// `scheme://user:PASSWORD@host`.
    fn in_url(&self, start: usize) -> Option<Range<usize>> {
        let rest = self.rest_at(start);
        let belongs = |byte: u8| !byte.is_ascii_whitespace() && !b"/?#\"'<>\\".contains(&byte);
        let authority = &rest[..run_length(rest, belongs)];
        let Some(end) = authority.rfind_byte(b'@') else {
            return self.in_unescaped_url(start, authority);
        };
        let colon = authority[..end].find_byte(b':')?;
        self.secret(start + colon + 1..start + end, self.names.secrecy("password")?)
    }

    /// A password with a `/`, `?` or `#` in it, which shows in that the URL's port is none.
    fn in_unescaped_url(&self, start: usize, authority: &[u8]) -> Option<Range<usize>> {
        let (user, port) = authority.split_once_str(":")?;
        if port.iter().all(u8::is_ascii_digit) || authority.find_byteset("[{$%").is_some() {
            return None;
        }
        let start = start + user.len() + 1;
        let rest = self.rest_at(start);
        let belongs = |byte: u8| !byte.is_ascii_whitespace() && !b"@,\"'<>\\".contains(&byte);
        let length = run_length(rest, belongs);
        (rest.get(length) == Some(&b'@') && !rest[..length].ends_with(b"/")).then_some(())?;
        self.secret(start..start + length, self.names.secrecy("password")?.min(Secrecy::IfMixed))
    }

    /// `<NAME>VALUE</NAME>`.
    fn in_element(&self, at: usize) -> Option<Range<usize>> {
        let (name_start, name) = self.name_before(at, b"");
        let before = self.text[..name_start].strip_suffix(b"<")?;
        let of_record =
            || is_value_field(name).then(|| self.secrecy_of_element_before(before.len()))?;
        let secrecy = self.names.secrecy(name).or_else(of_record)?;
        let length = self.rest_at(at + 1).find_byte(b'<')?;
        let is_closed = self.rest_at(at + 1 + length).starts_with(b"</");
        self.secret(at + 1..at + 1 + length, secrecy).filter(|_| is_closed)
    }

    /// `--NAME VALUE`, `--user NAME:VALUE`, `Bearer VALUE`, `#define NAME VALUE`, and `.netrc`.
    fn after_word(&self, at: usize) -> Option<Range<usize>> {
        let (name_start, name) = self.name_before(at, b"");
        let value = || self.quoted(at + 1).unwrap_or_else(|| self.bare(at + 1));
        match name {
            "Bearer" => {
                self.names.secrecy("authorization")?;
                self.secret(self.bare(at + 1), Secrecy::IfRandom)
            }
            "password" if self.follows_netrc_login(name_start) => {
                let start = self.skip(at, b" \t");
                let word = run_length(self.rest_at(start), |byte| {
                    !byte.is_ascii_whitespace() && !is_quote(byte) && byte != b'\\'
                });
                let value = self.quoted(start).unwrap_or(start..start + word);
                self.secret(value, self.names.secrecy(name)?)
            }
            _ if name.starts_with('-') => {
                let value = value();
                let within = of_option(name, &self.text[value.clone()], self.names)?;
                // A help text says "--password PASSWORD" or "--password needs a value".
                self.secret(value.start + within.start..value.end, Secrecy::IfMixed)
            }
            _ if self.text[..name_start].ends_with(b"#define ") => {
                self.secret(self.quoted(self.skip(at, b" \t"))?, self.names.secrecy(name)?)
            }
            _ => None,
        }
    }

    /// `getenv("NAME", "VALUE")`, `setPassword("VALUE")` and `NAME.equals("VALUE")`.
    fn argument(&self, at: usize) -> Option<Range<usize>> {
        let value = self.quoted(self.skip(at + 1, b" "))?;
        let (name_start, name) = self.name_before(at, b"\"'");
        let before = &self.text[..name_start];
        let secrecy = match self.text[at] {
            b'(' if name == "equals" => self.names.secrecy(self.name_before(name_start, b".").1)?,
            b'(' if name.starts_with("set") => self.names.secrecy(name)?,
            b',' if is_next_name(name, &self.text[value.clone()]) => return None,
            // It may also be a list of names.
            b',' if before.ends_with(b"(\"") || before.ends_with(b"('") => {
                self.names.secrecy(name)?.min(Secrecy::IfMixed)
            }
            _ => return None,
        };
        self.secret(value, secrecy)
    }

    /// The cells of a table whose first line names a column for a secret.
    fn in_table(&self, found: &mut Vec<Range<usize>>) -> Option<()> {
        let header = &self.text[..self.rest_at(0).find_byte(b'\n')?];
        let delimiter = *b"\t;,".iter().find(|delimiter| header.contains(delimiter))?;
        let secrecy = |cell: &[u8]| {
            let name = cell.to_str().ok()?.trim_matches(['"', ' ', '\r', '\u{feff}']);
            let is_name = name.bytes().all(|byte| is_name_byte(byte) || byte == b' ');
            self.names.secrecy(name).filter(|_| is_name && name.matches(' ').count() <= 2)
        };
        let columns: Vec<_> = header.split(|&byte| byte == delimiter).map(secrecy).collect();
        columns.iter().flatten().next()?;
        let (mut start, mut column, mut is_quoted) = (header.len() + 1, 0, false);
        for (at, &byte) in self.text.iter().chain(b"\n").enumerate().skip(header.len() + 1) {
            is_quoted ^= byte == b'"';
            if is_quoted || byte != delimiter && byte != b'\n' {
                continue;
            }
            if let Some(&Some(secrecy)) = columns.get(column) {
                let is_margin = |c: char| matches!(c, '"' | ' ' | '\r');
                let cell = self.text[start..at].trim_start_with(is_margin);
                let (start, length) = (at - cell.len(), cell.trim_end_with(is_margin).len());
                found.extend(self.secret(start..start + length, secrecy));
            }
            (start, column) = (at + 1, if byte == b'\n' { 0 } else { column + 1 });
        }
        Some(())
    }
}

/// The secret in the word that follows an option. It reaches to the end of the word.
pub(super) fn of_option(option: &str, word: &[u8], names: &SecretNames) -> Option<Range<usize>> {
    let (start, secrecy) = match option {
        "-u" | "--user" => (word.find_byte(b':')? + 1, names.secrecy("pwd")?),
        _ if !option.starts_with('-') || option.starts_with("--no-") => return None,
        _ if word.starts_with(b"-") || !option.bytes().all(is_name_byte) => return None,
        _ => (0, names.secrecy_of_setting(option.trim_start_matches('-'))?),
    };
    secrecy.covers(&word[start..]).then_some(start..word.len())
}
