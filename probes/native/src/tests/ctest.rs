//! Puts a process down to the test that ctest is running, until a framework has tests of its own.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::abi::ctest::{LOG, VARIABLE, latest_start};
use crate::state::State;

pub struct Ctest {
    /// The file that says that this test of ctest's was split.
    mark: PathBuf,
    token: u64,
}

pub fn join(state: &mut State) -> Option<()> {
    let place = env::var_os(VARIABLE).filter(|_| state.splits_tests)?;
    let mut parts = place.as_bytes().splitn(2, |&byte| byte == b':');
    let first_token: u64 = std::str::from_utf8(parts.next()?).ok()?.parse().ok()?;
    let folder = Path::new(OsStr::from_bytes(parts.next()?));
    let token = first_token + latest_start(&fs::read(folder.join(LOG)).ok()?)?;
    state.ctest = Some(Ctest { mark: folder.join(token.to_string()), token });
    Some(())
}

/// The token of the test that has whatever this process does outside its own tests.
pub fn token(state: &State) -> Option<u64> {
    state.ctest.as_ref().map(|ctest| ctest.token)
}

pub fn note_a_test(state: &mut State) {
    if let Some(ctest) = state.ctest.take() {
        let _ = fs::File::create(ctest.mark);
    }
}
