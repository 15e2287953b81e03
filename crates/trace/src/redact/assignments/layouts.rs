//! Layouts in which a value does not directly follow its name.

use std::ops::Range;

use bstr::ByteSlice;

use super::{Secrecy, TextSearch, TextSyntax, is_quote, run_length};

const SPACE: &[u8] = b" \t\r\n";
/// How far from its value a record's name may be.
const LONGEST_RECORD: usize = 256;

impl TextSearch<'_> {
    fn text_before(&self, end: usize) -> &[u8] {
        &self.text[end.saturating_sub(LONGEST_RECORD)..end]
    }

    /// Where the quote ends that closes this string.
    fn after_string(&self, string: &Range<usize>) -> usize {
        let quote = if self.rest_at(string.end).starts_with(b"\\") { 2 } else { 1 };
        self.text.len().min(string.end + quote)
    }

    /// A string below the line that ends with the `=` or `:` at `sign`.
    pub(super) fn on_next_line(&self, sign: usize, start: usize) -> Option<Range<usize>> {
        // In code, a block or a docstring follows a colon.
        if self.syntax == TextSyntax::Code && self.text[sign] == b':' {
            return None;
        }
        let value = self.quoted(self.skip(start, SPACE))?;
        let is_a_key = self.rest_at(self.after_string(&value)).trim_ascii_start().starts_with(b":");
        (!is_a_key).then_some(value)
    }

    /// The strings of `["A", "B"]`, or the items of a YAML list on the lines below.
    pub(super) fn items(&self, start: usize) -> Vec<Range<usize>> {
        let (mut items, mut at) = (Vec::new(), self.skip(start, SPACE));
        if self.rest_at(at).starts_with(b"[") {
            while let Some(item) = self.string(self.skip(at + 1, SPACE)) {
                at = self.skip(self.after_string(&item), SPACE);
                items.push(item);
                if !self.rest_at(at).starts_with(b",") {
                    break;
                }
            }
        } else if self.syntax == TextSyntax::Data && self.text[start..at].contains(&b'\n') {
            while self.rest_at(at).starts_with(b"- ") {
                let line = self.rest_at(at + 2).lines().next().unwrap_or_default();
                let word = line.trim_ascii_end();
                // Any other item is a record or a sentence.
                let bare = (!word.contains(&b' ') && !word.ends_with(b":"))
                    .then(|| at + 2..at + 2 + word.len());
                let Some(item) = self.string(at + 2).or(bare) else { break };
                items.push(item);
                at = self.skip(at + 2 + line.len(), SPACE);
            }
        }
        items
    }

    /// The lines below YAML's `NAME: |` or `NAME: >` that are indented more than the name.
    pub(super) fn block(&self, name_start: usize, start: usize) -> Option<Range<usize>> {
        let rest = self.rest_at(start);
        matches!(rest.first()?, b'|' | b'>').then_some(())?;
        let mut lines = rest.lines_with_terminator();
        let header = lines.next()?;
        header[1..].iter().all(|byte| b"+-123456789 \r\n".contains(byte)).then_some(())?;
        let column =
            self.text_before(name_start).iter().rev().take_while(|&&byte| byte != b'\n').count();
        let is_inside = |line: &&[u8]| {
            line.trim_ascii().is_empty() || run_length(line, |byte| byte == b' ') > column
        };
        let length = lines.take_while(is_inside).map(<[u8]>::len).sum::<usize>();
        let block = rest[header.len()..header.len() + length].trim_ascii();
        let start = self.skip(start + header.len(), SPACE);
        (!block.is_empty()).then(|| start..start + block.len())
    }

    /// Of the field `value` that starts here: by the name that its record is given to, or by the
    /// record's field `name` or `key`.
    pub(super) fn secrecy_of_record(&self, field: usize) -> Option<Secrecy> {
        let before = self.text_before(field);
        let offset = field - before.len();
        let given_to = |start: usize| {
            let sign = self.text_before(start).trim_ascii_end();
            matches!(sign.last()?, b':' | b'=').then_some(())?;
            let sign = start - self.text_before(start).len() + sign.len() - 1;
            self.names.secrecy(self.name_before(sign, b" \"'\\").1)
        };
        let bracket = before.rfind_byteset("{}<>()[]");
        let dash = before.rfind("- ").filter(|&dash| Some(dash) > bracket);
        let (opening, end) = match (dash, bracket) {
            (None, Some(bracket)) if b"{<([".contains(&before[bracket]) => {
                let after = self.rest_at(field);
                let after = &after[..after.len().min(LONGEST_RECORD)];
                (offset + bracket, field + after.find_byteset("{}<>()[]").unwrap_or(0))
            }
            (Some(dash), _) => (offset + dash, field),
            _ => return given_to(field),
        };
        let may_be_named_later = self.text[opening] == b'{' || self.text[opening] == b'<';
        let signs = (opening..if may_be_named_later { end } else { field })
            .filter(|&at| matches!(self.text[at], b':' | b'='));
        let mut named = signs.filter_map(|sign| {
            let start = self.skip(sign + 1, b" ");
            let text = self.string(start).unwrap_or_else(|| self.bare(start));
            self.names.secrecy_of_entry(self.name_before(sign, b" \"'\\").1, &self.text[text])
        });
        let is_object = self.text[opening] == b'{';
        named.next().or_else(|| given_to(if is_object { opening } else { field }))
    }

    /// By the `<name>NAME</name>` or `<key>NAME</key>` that ends here.
    pub(super) fn secrecy_of_element_before(&self, end: usize) -> Option<Secrecy> {
        let element = self.text_before(end).trim_ascii_end().strip_suffix(b">")?;
        let (content, tag) = element.rsplit_once_str("</")?;
        self.names.secrecy_of_entry(tag.to_str().ok()?, content.rsplit_once_str(">")?.1)
    }

    /// Whether `machine HOST login USER` or `default login USER` ends here.
    pub(super) fn follows_netrc_login(&self, end: usize) -> bool {
        let words = self.text_before(end).rsplit(|&byte| byte.is_ascii_whitespace());
        let mut words = words.filter(|word| !word.is_empty()).skip(1);
        let is_machine = |word: &[u8]| {
            word.strip_suffix(b"machine")
                .is_some_and(|before| before.last().is_none_or(|&byte| is_quote(byte)))
        };
        words.next().is_some_and(|word| word == b"login")
            && (words.next().is_some_and(|word| word == b"default")
                || words.next().is_some_and(is_machine))
    }
}
