//! Splits CSV text into rows that know their lines.

use std::io::{self, Chain, Cursor, Read, Take};
use std::path::PathBuf;

use csv::{ByteRecord, Reader, ReaderBuilder, Terminator};
use runsayer_job::Error;
use runsayer_record::Case;

use crate::text;

/// The parser lets an unclosed quote swallow the rest of a file. This row, put after the last one,
/// comes back by itself only if that did not happen.
const END: &[u8] = b"\0end";

/// One row of a table.
#[derive(Clone, Debug, Default)]
pub struct Row {
    /// Where it starts, counted from 1.
    pub line: u64,
    pub cells: Vec<String>,
}

/// A source with more bytes after its end.
type Extended<R> = Chain<R, Cursor<Vec<u8>>>;

pub(super) struct CsvRecords<R: Read> {
    path: PathBuf,
    reader: Reader<Take<QuoteChecker<Extended<R>>>>,
    terminator: u8,
    count: u64,
    ended: bool,
    /// In a table of one column, `""` is a row and only a blank line is none.
    pub keeps_empty_strings: bool,
}

impl<R: Read> CsvRecords<R> {
    pub fn new(path: PathBuf, text: R, delimiter: u8, terminator: u8) -> Self {
        let end = Cursor::new([&[terminator], END, &[terminator]].concat());
        // With one terminating byte, the parser's count of lines is exact after every row.
        let reader = (ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter))
            .terminator(Terminator::Any(terminator))
            .from_reader(QuoteChecker::new(text.chain(end), delimiter).take(0));
        Self { path, reader, terminator, count: 0, ended: false, keeps_empty_strings: false }
    }

    /// The next row, and whether it is more than a blank line.
    fn read(&mut self) -> Result<Option<(Row, bool)>, Error> {
        let mut record = ByteRecord::new();
        let after = self.reader.position().line();
        let start = self.reader.position().byte();
        self.reader.get_mut().set_limit(2 * Case::LIMIT as u64);
        let read = self.reader.read_byte_record(&mut record);
        read.map_err(|cause| Error::reading(&self.path)(cause.into()))?;
        let at_line = |line, problem: &str| Error::at_line(&self.path, line, problem);
        self.count += 1;
        if self.reader.get_ref().limit() == 0 {
            return Err(at_line(after, "this row is too long; is a quote left open?"));
        }
        if record.is_empty() || record.as_slice() == END {
            return Ok(None);
        }
        let unclosed = record.as_slice().ends_with(&[END, &[self.terminator]].concat());
        let breaks = record.as_slice().iter().filter(|&&byte| byte == b'\n').count() as u64;
        let line = match self.terminator {
            b'\n' => self.reader.position().line() - breaks - u64::from(!unclosed),
            _ => self.count,
        };
        if unclosed {
            return Err(at_line(line, "a quote opens here and never closes; close it"));
        }
        let end = self.reader.position().byte();
        if self.reader.get_ref().get_ref().stray_quote.is_some_and(|at| at < end) {
            let problem = "a quote in this row closes in the middle of a cell on a later line, \
                           which joins rows; close it, or double it inside a quoted cell";
            return Err(at_line(line, problem));
        }
        // The parser passes over a blank line, unless it ends in CR LF.
        let is_empty_string = record.len() == 1
            && (record[0].is_empty() || &record[0] == b"\r" && end - start > 2 && line == after);
        let cells = record.iter().map(|cell| str::from_utf8(cell).map(str::to_owned));
        let cells: Result<Vec<_>, _> = cells.collect();
        let mut cells = cells.map_err(|_| at_line(line, text::NOT_UTF8))?;
        if let Some(last) = cells.last_mut().filter(|last| last.ends_with('\r')) {
            last.pop();
        }
        let is_filled = cells.iter().any(|cell| !cell.trim().is_empty());
        Ok(Some((Row { line, cells }, is_filled || is_empty_string && self.keeps_empty_strings)))
    }
}

impl<R: Read> Iterator for CsvRecords<R> {
    type Item = Result<Row, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        while !self.ended {
            match self.read().transpose() {
                Some(Ok((_, false))) => {}
                row => {
                    self.ended = !matches!(row, Some(Ok(_)));
                    return row.map(|row| row.map(|(row, _)| row));
                }
            }
        }
        None
    }
}

#[derive(Clone, Copy)]
enum QuoteState {
    CellStart,
    Unquoted,
    Quoted { has_break: bool },
    AfterQuote { has_break: bool },
}

/// Passes text through unchanged.
struct QuoteChecker<R> {
    text: R,
    delimiter: u8,
    state: QuoteState,
    offset: u64,
    /// Where a quoted cell of several lines first went on after its closing quote.
    stray_quote: Option<u64>,
}

impl<R> QuoteChecker<R> {
    fn new(text: R, delimiter: u8) -> Self {
        Self { text, delimiter, state: QuoteState::CellStart, offset: 0, stray_quote: None }
    }

    fn note(&mut self, byte: u8) {
        let is_break = matches!(byte, b'\n' | b'\r');
        self.state = match (self.state, byte) {
            (QuoteState::Quoted { has_break }, b'"') => QuoteState::AfterQuote { has_break },
            (QuoteState::Quoted { has_break }, _) => {
                QuoteState::Quoted { has_break: has_break || is_break }
            }
            (QuoteState::AfterQuote { has_break }, b'"') => QuoteState::Quoted { has_break },
            (QuoteState::CellStart, b'"') => QuoteState::Quoted { has_break: false },
            _ if is_break || byte == self.delimiter => QuoteState::CellStart,
            (QuoteState::AfterQuote { has_break: true }, _) => {
                self.stray_quote.get_or_insert(self.offset);
                QuoteState::Unquoted
            }
            _ => QuoteState::Unquoted,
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
