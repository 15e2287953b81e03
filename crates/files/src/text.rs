//! Reading text as people save and type it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use runsayer_job::Error;
use serde::Deserialize;

pub const NOT_UTF8: &str = "this is not UTF-8 text; save the file as UTF-8, and a workbook as CSV";

/// The file as UTF-8, less its byte order mark. Invalid bytes pass through, for a reader to place.
pub fn open(path: &Path) -> Result<impl Read + Send + use<>, Error> {
    let file = File::open(path).map_err(Error::reading(path))?;
    Ok(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file))
}

/// The whole of a file of at most `megabytes`.
pub fn read(path: &Path, megabytes: u64) -> Result<String, Error> {
    let (mut bytes, limit) = (Vec::new(), megabytes << 20);
    open(path)?.take(limit + 1).read_to_end(&mut bytes).map_err(Error::reading(path))?;
    if bytes.len() as u64 > limit {
        let problem = format!("the limit is {megabytes} MB; is it the right file?");
        return Err(Error::in_file(path, problem));
    }
    String::from_utf8(bytes).map_err(|error| {
        Error::at_line(path, line_at(error.as_bytes(), error.utf8_error().valid_up_to()), NOT_UTF8)
    })
}

/// The line, counted from 1, that holds the byte at `offset`.
pub fn line_at(text: &[u8], offset: usize) -> u64 {
    1 + text.iter().take(offset).filter(|&&byte| byte == b'\n').count() as u64
}

/// Reads a share such as `5%` or `0.05`, of any size.
pub fn parse_share(text: &str) -> Option<f64> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
    number.trim().parse::<f64>().ok().map(|number| number / whole)
}

/// Reads an option's share, which is more than none and less than all.
pub fn share(text: &str) -> Result<f64, &'static str> {
    let share = share_or_all(text).ok().filter(|&share| share < 1.0);
    share.ok_or("give a share between none and all, as in 5% or 0.05")
}

/// Like [`share`], but 100% will do.
pub fn share_or_all(text: &str) -> Result<f64, &'static str> {
    let share = parse_share(text);
    share
        .filter(|&share| share > 0.0 && share <= 1.0)
        .ok_or("give a share of up to 100%, as in 5% or 0.05")
}

/// A TOML value that may be one string or several.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string or an array of strings")]
pub enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

impl OneOrMany {
    pub fn list<T: From<String>>(texts: Option<Self>) -> Vec<T> {
        match texts {
            Some(Self::One(text)) => vec![text.into()],
            Some(Self::Many(texts)) => texts.into_iter().map(T::from).collect(),
            None => Vec::new(),
        }
    }
}
