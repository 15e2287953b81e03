//! How values become columns.

use std::cell::RefCell;
use std::ffi::OsStr;
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use runsayer_trace::Digest;
use serde::Serialize;
use serde::de::DeserializeOwned;
use zstd::bulk::Compressor;
use zstd::zstd_safe::{DCtx, ResetDirective};

use crate::Error;

/// Packing is on the recorder's path, where speed matters more than size.
const LEVEL: i32 = 1;

/// Postcard in zstd, with a checksum so that damage is noticed before anything is decoded.
pub(crate) fn pack<T: Serialize + ?Sized>(value: &T) -> Result<Vec<u8>, Error> {
    thread_local! {
    /// Making one takes longer than packing a small value.
    static COMPRESSOR: RefCell<Compressor<'static>> = RefCell::default();
    }
    let plain = encode(value)?;
    let compress = |compressor: &mut Compressor| {
        compressor.set_compression_level(LEVEL)?;
        compressor.include_checksum(true)?;
        compressor.compress(&plain)
    };
    COMPRESSOR.with_borrow_mut(compress).map_err(Error::Packing)
}

pub(crate) fn unpack<T: DeserializeOwned>(blob: &[u8]) -> io::Result<T> {
    thread_local! {
        /// Making one takes longer than unpacking a small value.
        static CONTEXT: RefCell<DCtx<'static>> = RefCell::new(DCtx::create());
    }
    let mut plain = Vec::new();
    CONTEXT.with_borrow_mut(|context| {
        // A damaged blob may have left it in the middle of a frame.
        let _ = context.reset(ResetDirective::SessionOnly);
        zstd::Decoder::with_context(blob, context).read_to_end(&mut plain)
    })?;
    decode(&plain)
}

/// For values too small to compress.
pub(crate) fn encode<T: Serialize + ?Sized>(value: &T) -> Result<Vec<u8>, Error> {
    postcard::to_stdvec(value).map_err(|cause| Error::Packing(io::Error::other(cause)))
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> io::Result<T> {
    postcard::from_bytes(bytes).map_err(io::Error::other)
}

/// SQLite's integers are signed.
pub(crate) fn from_digest(digest: Digest) -> i64 {
    digest.0 as i64
}

pub(crate) fn to_digest(column: i64) -> Digest {
    Digest(column as u64)
}

/// Paths are kept as bytes, since they need not be text.
pub(crate) fn from_path(path: &Path) -> &[u8] {
    path.as_os_str().as_bytes()
}

pub(crate) fn to_path(column: &[u8]) -> PathBuf {
    OsStr::from_bytes(column).into()
}

/// Seconds since 1970 began.
pub(crate) fn now() -> f64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0.0, |since| since.as_secs_f64())
}
