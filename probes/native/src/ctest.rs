//! Finds the test for which ctest has started this process.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::abi::ctest::{LOG, VARIABLE, latest_start};

pub struct CtestTest {
    /// The file that says that this test of ctest's was split.
    mark: PathBuf,
    pub token: u64,
}

impl CtestTest {
    pub fn running() -> Option<Self> {
        let place = env::var_os(VARIABLE)?;
        let mut parts = place.as_bytes().splitn(2, |&byte| byte == b':');
        let first_token: u64 = std::str::from_utf8(parts.next()?).ok()?.parse().ok()?;
        let folder = Path::new(OsStr::from_bytes(parts.next()?));
        let token = first_token + latest_start(&fs::read(folder.join(LOG)).ok()?)?;
        Some(Self { mark: folder.join(token.to_string()), token })
    }

    pub fn mark_as_split(self) {
        let _ = fs::File::create(self.mark);
    }
}
