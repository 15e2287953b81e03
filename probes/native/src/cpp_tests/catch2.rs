//! Listens to Catch2, in its versions 2 and 3.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use runsayer_wire::test_end::{FAILED, PASSED, SKIPPED};

use super::listener::{self, CppListener, CppObject, CppTestCase, call, read_word};
use crate::abi::frameworks::string_size;
use crate::test_runs::finish;

/// The slot of `IMutableRegistryHub`.
const REGISTER_LISTENER: usize = 3;
const VECTOR_SIZE: usize = 24;

/// The address of a method that returns an object in its caller's memory, for a function that
/// takes that memory first. ARM64 has a register of its own for it.
macro_rules! returning_in_memory {
    ($function:ident) => {{
        #[cfg(target_arch = "aarch64")]
        #[unsafe(naked)]
        extern "C" fn method() {
            std::arch::naked_asm!("mov x1, x0", "mov x0, x8", "b {}", sym $function)
        }
        #[cfg(not(target_arch = "aarch64"))]
        use $function as method;
        method as *const ()
    }};
}

struct ListenerFactory {
    listener: usize,
    string_size: usize,
}

/// What both versions' listeners do.
#[derive(Default)]
struct Catch2Tests {
    string_size: usize,
    /// `TestCaseInfo::expectedToFail`.
    expected_to_fail: usize,
    should_fail: AtomicBool,
}

/// The slots of `IStreamingReporter` differ between releases and configurations, so they are told
/// by the calls that come.
#[derive(Default)]
struct Catch2Listener {
    tests: Catch2Tests,
    /// What a `TestCaseStats` starts with.
    stats_vtable: usize,
    run_starting: AtomicUsize,
    case_ended: AtomicUsize,
}

struct Catch3Listener(Catch2Tests);

pub fn listen(symbols: &[usize], string_size: usize) -> Option<()> {
    let &[hub @ (1..), listener_type, factory_type, expected_to_fail @ (1..), ref rest @ ..] =
        symbols
    else {
        return None;
    };
    let tests = Catch2Tests { string_size, expected_to_fail, ..Catch2Tests::default() };
    let (create, describe) = (returning_in_memory!(create), returning_in_memory!(describe));
    let mut methods = vec![destroy as *const (), destroy as *const (), create, describe];
    let listener = if let &[vtable] = rest {
        let stats_vtable = (vtable != 0).then_some(vtable + 16)?;
        Catch2Listener { tests, stats_vtable, ..Catch2Listener::default() }
            .into_object(listener_type)
    } else {
        methods.insert(3, name as *const ());
        Catch3Listener(tests).into_object(listener_type)
    };
    // This is both a `unique_ptr` and a `shared_ptr` that owns nothing.
    let mut factory =
        [CppObject::create(factory_type, &methods, ListenerFactory { listener, string_size }), 0];
    // SAFETY: it takes nothing.
    let hub = unsafe { call(hub, &[]) };
    let register = read_word(read_word(hub)? + 8 * REGISTER_LISTENER)?;
    // SAFETY: either pointer is passed by its address.
    unsafe { call(register, &[hub, factory.as_mut_ptr().expose_provenance()]) };
    Some(())
}

extern "C" fn destroy() {}

extern "C" fn create<'r>(
    result: &'r mut usize,
    factory: &CppObject<ListenerFactory>,
) -> &'r mut usize {
    *result = factory.own.listener;
    result
}

#[repr(C)]
struct StringRef(*const u8, usize);

extern "C" fn name() -> StringRef {
    const NAME: &str = "runsayer";
    StringRef(NAME.as_ptr(), NAME.len())
}

/// Gives an empty `std::string`, for `--list-listeners`.
extern "C" fn describe(result: *mut usize, factory: &CppObject<ListenerFactory>) -> *mut usize {
    let words: &[usize] = match factory.own.string_size {
        string_size::LIBSTDCXX => &[result.expose_provenance() + 16, 0, 0],
        string_size::LIBCXX => &[0; 3],
        // The characters follow a length, a capacity and a count of further owners.
        _ => &[Box::into_raw(Box::new([0, 0, 1, 0_usize])).expose_provenance() + 24],
    };
    // SAFETY: the caller has room for a string there.
    unsafe { result.copy_from_nonoverlapping(words.as_ptr(), words.len()) };
    result
}

/// From the `NameAndTags` and the `SourceLineInfo` with which it is registered.
pub fn registered_case(name: usize, location: usize) -> Option<CppTestCase> {
    case_at(listener::read_text(read_word(name)?, read_word(name + 8)?)?, location)
}

fn case_at(name: String, location: usize) -> Option<CppTestCase> {
    let (file, line) = (listener::read_c_string(location)?, listener::read_int(location + 8)?);
    Some(CppTestCase { file, line, suite: String::new(), name })
}

/// Catch2 reports a crash from its signal handler, and version 2 does not tell its listeners so.
fn is_on_signal_stack() -> bool {
    unsafe extern "C" {
        safe fn sigaltstack(new: Option<&[usize; 3]>, old: &mut [usize; 3]) -> std::ffi::c_int;
    }
    const SS_ONSTACK: usize = 1;
    let mut stack = [0; 3];
    sigaltstack(None, &mut stack) == 0 && stack[1] & SS_ONSTACK != 0
}

impl Catch2Tests {
    /// A `TestCaseInfo` starts with the name, and has a `SourceLineInfo` at `location`.
    fn begin(&self, info: usize, location: usize) {
        // SAFETY: it is a method of `info` that returns a `bool`.
        let should_fail = unsafe { call(self.expected_to_fail, &[info]) } as u8 != 0;
        self.should_fail.store(should_fail, Relaxed);
        let name = listener::read_string(info, self.string_size);
        let case = name.and_then(|name| case_at(name, info + location));
        case.into_iter().for_each(CppTestCase::begin);
    }

    /// `assertions` is where the test's `Counts` are: passed, failed, and failed as allowed.
    fn end(&self, assertions: usize, is_skipped: bool) {
        // The process is about to die, and the test with it.
        if is_on_signal_stack() {
            return;
        }
        finish(match read_word(assertions + 8).zip(read_word(assertions + 16)) {
            Some((0, 0)) if is_skipped => SKIPPED,
            Some((0, 0)) => PASSED,
            Some((0, _)) if self.should_fail.load(Relaxed) => PASSED,
            Some((0, _)) => SKIPPED,
            _ => FAILED,
        });
    }
}

impl CppListener for Catch2Listener {
    fn event(&self, slot: usize, argument: usize) {
        // The destructors and `getPreferences` come first.
        if slot <= 2 {
            return;
        }
        let _ = self.run_starting.compare_exchange(0, slot, Relaxed, Relaxed);
        // Three strings and two vectors come before the location.
        let location = 3 * self.tests.string_size + 2 * VECTOR_SIZE;
        if slot == self.run_starting.load(Relaxed) + 2 {
            return self.tests.begin(argument, location);
        }
        if self.case_ended.load(Relaxed) == 0 && read_word(argument) == Some(self.stats_vtable) {
            self.case_ended.store(slot, Relaxed);
        }
        if slot == self.case_ended.load(Relaxed) {
            // A vtable, the `TestCaseInfo` and an error code come before the counts.
            self.tests.end(argument + 8 + (location + 24) + 8, false);
        }
    }
}

impl CppListener for Catch3Listener {
    fn event(&self, slot: usize, argument: usize) {
        const TEST_CASE_STARTING: usize = 5;
        const TEST_CASE_ENDED: usize = 16;
        match slot {
            TEST_CASE_STARTING => {
                // Two strings, a `StringRef` and a vector come before the location.
                self.0.begin(argument, 2 * self.0.string_size + 16 + VECTOR_SIZE);
            }
            TEST_CASE_ENDED => {
                // The counts of assertions and of tests follow a pointer. A skipped test has a
                // skipped assertion too. Before 3.3, other numbers and a string lie there.
                let counts = [32, 56, 64].map(|at| read_word(argument + at));
                self.0.end(argument + 8, matches!(counts, [Some(1..), Some(0), Some(1)]));
            }
            _ => {}
        }
    }
}
