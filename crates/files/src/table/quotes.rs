//! Notices a quote that was left open until a quote in a later row. The parser would join the rows.

use std::io::{self, Read};

#[derive(Clone, Copy)]
enum State {
    CellStart,
    Unquoted,
    Quoted { has_break: bool },
    AfterQuote { has_break: bool },
}

/// Passes text through unchanged.
pub(super) struct QuoteChecker<R> {
    text: R,
    delimiter: u8,
    state: State,
    offset: u64,
    /// Where a quoted cell of several lines first went on after its closing quote.
    pub stray_quote: Option<u64>,
}

impl<R> QuoteChecker<R> {
    pub fn new(text: R, delimiter: u8) -> Self {
        Self { text, delimiter, state: State::CellStart, offset: 0, stray_quote: None }
    }

    fn note(&mut self, byte: u8) {
        let is_break = matches!(byte, b'\n' | b'\r');
        self.state = match (self.state, byte) {
            (State::Quoted { has_break }, b'"') => State::AfterQuote { has_break },
            (State::Quoted { has_break }, _) => State::Quoted { has_break: has_break || is_break },
            (State::AfterQuote { has_break }, b'"') => State::Quoted { has_break },
            (State::CellStart, b'"') => State::Quoted { has_break: false },
            _ if is_break || byte == self.delimiter => State::CellStart,
            (State::AfterQuote { has_break: true }, _) => {
                self.stray_quote.get_or_insert(self.offset);
                State::Unquoted
            }
            _ => State::Unquoted,
        };
        self.offset += 1;
    }
}

impl<R: Read> Read for QuoteChecker<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.text.read(buffer)?;
        buffer[..length].iter().for_each(|&byte| self.note(byte));
        Ok(length)
    }
}
