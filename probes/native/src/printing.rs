//! Gathers what a call prints, as the program's code hands it to its libraries.

use std::ffi::{CStr, c_char, c_int};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::abi::print::{self, STDERR, STDOUT};
use crate::system;

/// The recorder keeps no more of an output.
const LONGEST_OUTPUT: usize = 64 << 20;
/// A `va_list` takes three words on x86-64, and four on ARM64.
type ValueList = [usize; if cfg!(target_arch = "x86_64") { 3 } else { 4 }];

/// The addresses of `std::cout` and `std::cerr`, once they have been named.
pub static CPP_STREAMS: [AtomicUsize; 2] = [const { AtomicUsize::new(0) }; 2];

unsafe extern "C" {
    static stdout: usize;
    static stderr: usize;
    fn vsnprintf(
        text: *mut u8,
        room: usize,
        format: *const c_char,
        values: &mut ValueList,
    ) -> c_int;
}

/// [`STDOUT`] or [`STDERR`], for a descriptor, a `FILE*` or a `std::ostream*` that is one of those.
fn standard_stream(stream: usize) -> Option<usize> {
    // SAFETY: the C library sets these before any code runs.
    let files = unsafe { [stdout, stderr] };
    [STDOUT, STDERR].into_iter().find(|&known| {
        [known, files[known - 1], CPP_STREAMS[known - 1].load(Relaxed)].contains(&stream)
            && stream != 0
    })
}

pub fn stream_name(address: usize) -> Option<&'static str> {
    standard_stream(address)
        .filter(|_| address > STDERR)
        .map(|known| ["stdout", "stderr"][known - 1])
}

#[derive(Default)]
pub struct CallOutput {
    /// Its stdout and its stderr.
    pub streams: [Vec<u8>; 2],
    /// Some of its stdout could not be read.
    pub has_gap: bool,
    /// What Rust has formatted last, and is now printing.
    formatted: Vec<u8>,
}

impl CallOutput {
    /// # Safety
    /// The words are as [`print`] describes them for this kind, and about to be read by the program.
    pub unsafe fn add(
        &mut self,
        kind: usize,
        stream: usize,
        first: usize,
        second: usize,
    ) -> Option<usize> {
        let stream = standard_stream(stream)?;
        let out = &mut self.streams[stream - 1];
        // SAFETY: see above.
        unsafe {
            match kind {
                print::RUST_WRITER => {
                    let writer = RustWriter { table: &WRITER_TABLE, text: Vec::new() };
                    return Some(Box::into_raw(Box::new(writer)).expose_provenance());
                }
                print::RUST_TEXT => {
                    self.formatted = Box::from_raw(first as *mut RustWriter).text;
                    out.extend_from_slice(if out.len() > LONGEST_OUTPUT {
                        &[]
                    } else {
                        &self.formatted
                    });
                    (second as *mut usize).write(self.formatted.len());
                    return Some(self.formatted.as_ptr().expose_provenance());
                }
                _ if kind == print::UNKNOWN || out.len() > LONGEST_OUTPUT => {
                    self.has_gap |= stream == STDOUT
                }
                print::BYTE => out.push(first as u8),
                _ if first == 0 => {}
                print::BYTES => out.extend_from_slice(std::slice::from_raw_parts(
                    first as _,
                    second.min(LONGEST_OUTPUT),
                )),
                print::TEXT => {
                    out.extend_from_slice(CStr::from_ptr(first as _).to_bytes());
                    out.extend((second == 1).then_some(b'\n'));
                }
                _ => format(out, first as _, second as _),
            }
        }
        None
    }
}

/// # Safety
/// As for `vprintf`. The list is left as it is.
unsafe fn format(out: &mut Vec<u8>, format: *const c_char, values: *const ValueList) {
    // SAFETY: `errno` is this thread's own, and `vsnprintf` has the room that it is told of.
    unsafe {
        let (errno, mut room) = (system::__errno_location().read(), 256);
        loop {
            out.reserve(room);
            system::__errno_location().write(errno);
            let length =
                vsnprintf(out.as_mut_ptr().add(out.len()), room, format, &mut values.read());
            match usize::try_from(length) {
                Ok(length) if length >= room => room = length + 1,
                length => return out.set_len(out.len() + length.unwrap_or(0)),
            }
        }
    }
}

/// A `dyn fmt::Write` for the program's own version of Rust, which finds the table here.
#[repr(C)]
struct RustWriter {
    table: &'static WriterTable,
    text: Vec<u8>,
}

/// Each method says whether it has failed.
#[repr(C)]
struct WriterTable {
    drop_size_and_alignment: [usize; 3],
    write_str: unsafe extern "C" fn(&mut RustWriter, *const u8, usize) -> bool,
    write_char: extern "C" fn(&mut RustWriter, u32) -> bool,
    /// A formatter never calls it.
    write_fmt: extern "C" fn() -> bool,
}

static WRITER_TABLE: WriterTable = WriterTable {
    drop_size_and_alignment: [0, size_of::<RustWriter>(), align_of::<RustWriter>()],
    write_str,
    write_char,
    write_fmt,
};

unsafe extern "C" fn write_str(writer: &mut RustWriter, start: *const u8, length: usize) -> bool {
    // SAFETY: they are a `&str`.
    writer.text.extend_from_slice(unsafe { std::slice::from_raw_parts(start, length) });
    false
}

extern "C" fn write_char(writer: &mut RustWriter, code: u32) -> bool {
    writer.text.extend(char::from_u32(code).unwrap_or_default().encode_utf8(&mut [0; 4]).bytes());
    false
}

extern "C" fn write_fmt() -> bool {
    true
}
