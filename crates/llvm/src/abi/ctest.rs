//! How a process learns which of ctest's tests it belongs to.
//!
//! A test's token is the first token, plus the length of ctest's output up to the end of the line
//! that started the test.

/// Holds the first token, a colon, and a folder. A process that makes runs of its own tests creates
/// a file there, named after its token.
pub const VARIABLE: &str = "RUNSAYER_CTEST";
/// The file in that folder which has ctest's output.
pub const LOG: &str = "output";

/// The number and the name of the test that this line starts.
pub fn started_by(line: &[u8]) -> Option<(u32, &str)> {
    let rest = std::str::from_utf8(line.strip_prefix(b" ")?.trim_ascii_start()).ok()?;
    let (number, name) = rest.strip_prefix("Start ")?.split_once(": ")?;
    Some((number.trim().parse().ok()?, name.strip_suffix('\n')?))
}

/// The length of the output up to the end of the last such line.
pub fn latest_start(output: &[u8]) -> Option<u64> {
    let mut end = output.len();
    for line in output.split_inclusive(|&byte| byte == b'\n').rev() {
        if started_by(line).is_some() {
            return Some(end as u64);
        }
        end -= line.len();
    }
    None
}
