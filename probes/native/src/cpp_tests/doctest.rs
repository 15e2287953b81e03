//! Listens to doctest 2.4 and later.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use runsayer_wire::test_end::{FAILED, PASSED, SKIPPED};

use super::listener::{
    CppListener, CppTestCase, call, read_c_string, read_int, read_text, read_word,
};
use crate::test_runs::finish;

/// The slots of `IReporter`.
const TEST_CASE_START: usize = 3;
const TEST_CASE_END: usize = 5;
/// The bits of `TestCaseFailureReason`.
const CRASH: u32 = 1 << 2;
/// `ShouldHaveFailedAndDid` and `FailedExactlyNumTimes`.
const FAILED_AS_EXPECTED: u32 = 1 << 6 | 1 << 8;
const COULD_HAVE_FAILED_AND_DID: u32 = 1 << 9;

static LISTENER: AtomicUsize = AtomicUsize::new(0);

struct DoctestListener;

pub fn listen(symbols: &[usize]) -> Option<()> {
    extern "C" fn create() -> usize {
        LISTENER.load(Relaxed)
    }
    let &[register @ (1..), type_info] = symbols else { return None };
    LISTENER.store(DoctestListener.into_object(type_info), Relaxed);
    let name = c"runsayer".as_ptr().expose_provenance();
    // SAFETY: it takes a name, a priority, a function that makes the listener, and `false`.
    unsafe { call(register, &[name, 0, (create as *const ()).expose_provenance(), 0]) };
    Some(())
}

/// A `TestCaseData` starts with a `doctest::String` of 24 bytes, whose last bit says that its
/// characters are elsewhere.
pub fn case_at(data: usize) -> Option<CppTestCase> {
    let is_elsewhere = read_word(data + 16)? >> 63 != 0;
    let file = if is_elsewhere { read_c_string(data)? } else { read_text(data, 23)? };
    let (line, name) = (read_int(data + 24)?, read_c_string(data + 32)?);
    Some(CppTestCase { file, line, name, suite: read_c_string(data + 40).unwrap_or_default() })
}

impl CppListener for DoctestListener {
    fn event(&self, slot: usize, argument: usize) {
        if slot == TEST_CASE_START {
            case_at(argument).into_iter().for_each(CppTestCase::begin);
        } else if slot == TEST_CASE_END {
            match read_int(argument + 16) {
                // The process is about to die, and the test with it.
                Some(reasons) if reasons & CRASH != 0 => {}
                Some(reasons) if reasons & COULD_HAVE_FAILED_AND_DID != 0 => finish(SKIPPED),
                Some(reasons) if reasons & FAILED_AS_EXPECTED != 0 => finish(PASSED),
                Some(0) => finish(PASSED),
                _ => finish(FAILED),
            }
        }
    }
}
