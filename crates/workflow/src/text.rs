//! Reading the text files that people save.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::Error;

pub(crate) const NOT_UTF8: &str =
    "this is not UTF-8 text; save the file as UTF-8, and a workbook as CSV";

/// The file as UTF-8, less its byte order mark. Invalid bytes pass through, for a reader to place.
pub(crate) fn open(path: &Path) -> Result<impl Read + Send + use<>, Error> {
    let file = File::open(path).map_err(Error::reading(path))?;
    Ok(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file))
}

/// The whole of a file of at most `megabytes`.
pub(crate) fn read(path: &Path, megabytes: u64) -> Result<String, Error> {
    let (mut bytes, limit) = (Vec::new(), megabytes << 20);
    open(path)?.take(limit + 1).read_to_end(&mut bytes).map_err(Error::reading(path))?;
    if bytes.len() as u64 > limit {
        return Err(Error::in_file(
            path,
            format!("the limit is {megabytes} MB; is it the right file?"),
        ));
    }
    String::from_utf8(bytes).map_err(|error| {
        Error::at_line(path, line_at(error.as_bytes(), error.utf8_error().valid_up_to()), NOT_UTF8)
    })
}

/// The line, counted from 1, that holds the byte at `offset`.
pub(crate) fn line_at(text: &[u8], offset: usize) -> u64 {
    1 + text.iter().take(offset).filter(|&&byte| byte == b'\n').count() as u64
}
