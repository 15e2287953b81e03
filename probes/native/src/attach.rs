//! Takes in a module as it is loaded: asks the recorder what to trace, and switches those probes on.

use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::atomic::Ordering::{Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::{env, fs};

use runsayer_wire::{
    FOLDER_VARIABLE, FORK_VARIABLE, MOST_PARTS_VARIABLE, OPTIONS_VARIABLE, TEST_VARIABLE, option,
};

use crate::abi::{self, Briefing, PROBES, Plain, Probe};
use crate::ctest::CtestTest;
use crate::stack::{self, NativeFunction};
use crate::state::{self, PROCESS, ProcessState};
use crate::{
    call_probes, calls, cpp_streams, cpp_tests, fast_path, forking, garbage, rust_tests, slow_path,
    system, test_runs, whole_values,
};

static HAS_STARTED: AtomicBool = AtomicBool::new(false);
static SPLITS_CALLS: AtomicBool = AtomicBool::new(false);
static IS_LOCKED_FOR_FORK: AtomicBool = AtomicBool::new(false);

/// # Safety
/// The arguments are those of a module's constructor; see [`abi`].
#[unsafe(no_mangle)]
pub unsafe extern "C" fn runsayer_attach(
    description: *const u8,
    length: usize,
    functions: *const AtomicUsize,
    probes: *const AtomicUsize,
) {
    // SAFETY: the description is a constant of that length, and `errno` is this thread's own.
    let (description, errno) = unsafe {
        (std::slice::from_raw_parts(description, length), system::__errno_location().read())
    };
    if !HAS_STARTED.swap(true, Relaxed) {
        start(description.as_ptr().addr());
    }
    let attach = |state: &mut ProcessState| {
        let Briefing { functions: assignments, shapes, switch } = briefing(state, description)?;
        let shapes = &*shapes.leak();
        // SAFETY: a briefing is only given for a module of this version, with these slots.
        let [functions, probes] = unsafe {
            [(functions, assignments.len()), (probes, abi::SLOTS)]
                .map(|(first, count)| std::slice::from_raw_parts(first, count))
        };
        probes[PROBES].store(switch as usize, Release);
        let mut addresses = table().map(|(_, address)| address.addr());
        if SPLITS_CALLS.load(Relaxed) {
            whole_values::add_classes(shapes);
            for (probe, address) in call_probes::table() {
                addresses[probe as usize] = address.addr();
            }
        }
        probes.iter().zip(addresses).for_each(|(slot, address)| slot.store(address, Release));
        for (slot, assignment) in functions.iter().zip(assignments) {
            if !assignment.roles.is_empty() {
                let function = Box::into_raw(Box::new(NativeFunction::new(assignment, shapes)));
                slot.store(function.expose_provenance(), Release);
            }
        }
        Some(())
    };
    state::with(attach);
    // SAFETY: as above.
    unsafe { system::__errno_location().write(errno) };
}

fn start(program: usize) {
    cpp_streams::prepare();
    garbage::prepare(program);
    stack::prepare();
    system::pthread_atfork(before_fork, after_fork, in_child);
    let will_serve = state::with(|state| {
        let options = env::var(OPTIONS_VARIABLE).unwrap_or_default();
        let has = |wanted: &str| options.split(' ').any(|given| given == wanted);
        state.folder = env::var_os(FOLDER_VARIABLE)?.into();
        // A build script may use the code that is traced, but is no part of the run.
        state.socket = env::var_os(abi::SOCKET_VARIABLE)
            .filter(|_| env::var_os("CARGO_CFG_TARGET_OS").is_none())
            .map(PathBuf::from);
        state.test = env::var(TEST_VARIABLE).map_or(0, |token| token.parse().unwrap_or(0));
        let log = env::var_os(abi::DOCTEST_LOG_VARIABLE).and_then(|path| fs::metadata(path).ok());
        state.test += log.map_or(0, |log| log.len());
        (state.is_exact, state.splits_tests) =
            (has(option::EXACT), has(option::TESTS) && state.test == 0);
        SPLITS_CALLS.store(has(option::CALLS) || has(option::REQUESTS), Relaxed);
        calls::set_limit(env::var(MOST_PARTS_VARIABLE).ok().and_then(|most| most.parse().ok()));
        state.ctest = state.splits_tests.then(CtestTest::running).flatten();
        state.fork_socket = env::var_os(FORK_VARIABLE)
            .filter(|path| !path.is_empty() && state.socket.is_some())
            .map(PathBuf::from);
        state.start_afresh();
        state.fork_socket.as_ref().map(drop)
    });
    will_serve.inspect(|()| system::set_variable(FORK_VARIABLE, ""));
}

/// The recorder needs a description only the first time that it meets it.
fn briefing(state: &ProcessState, description: &[u8]) -> Option<Briefing> {
    let (head, rest) = description.split_at_checked(abi::DESCRIPTION_HEAD_BYTES)?;
    let (mut stream, mut reply) = (UnixStream::connect(state.socket.as_ref()?).ok()?, [0]);
    stream.write_all(head).and_then(|()| stream.read_exact(&mut reply)).ok()?;
    let answer =
        runsayer_wire::ask(stream, if reply == [abi::SEND_THE_REST] { rest } else { &[] })?;
    Briefing::read(&mut answer.as_slice())
}

/// In the order of the slots.
fn table() -> [(Probe, *const ()); PROBES] {
    [
        (Probe::Enter, fast_path::enter as _),
        (Probe::Leave, fast_path::leave as _),
        (Probe::Pass, fast_path::pass as _),
        (Probe::Receiver, fast_path::value as _),
        (Probe::PassAt, slow_path::pass_at as _),
        (Probe::Value, fast_path::value as _),
        (Probe::ValueAt, slow_path::value_at as _),
        (Probe::Count, fast_path::count as _),
        (Probe::Operands, slow_path::operands as _),
        (Probe::Compare, fast_path::compare as _),
        (Probe::Calculate, slow_path::calculate as _),
        (Probe::StartLoop, slow_path::start_loop as _),
        (Probe::TurnLoop, slow_path::turn_loop as _),
        (Probe::Land, slow_path::land as _),
        (Probe::Throw, slow_path::throw as _),
        (Probe::Declare, garbage::declare as _),
        (Probe::Allocate, garbage::allocate as _),
        (Probe::Resize, garbage::resize as _),
        (Probe::Print, std::ptr::null()),
        (Probe::Ready, forking::ready as _),
        (Probe::BeginTestProgram, rust_tests::begin_program as _),
        (Probe::Pause, test_runs::pause as _),
        (Probe::RegisterCppTest, cpp_tests::register as _),
        (Probe::IgnoreRustTest, rust_tests::ignore as _),
        (Probe::BeginRustTest, rust_tests::begin as _),
        (Probe::EndRustTest, rust_tests::end as _),
    ]
}

extern "C" fn before_fork() {
    IS_LOCKED_FOR_FORK.store(PROCESS.state.lock(), Relaxed);
}

extern "C" fn after_fork() {
    if IS_LOCKED_FOR_FORK.load(Relaxed) {
        PROCESS.state.unlock();
    }
}

extern "C" fn in_child() {
    after_fork();
    if SPLITS_CALLS.load(Relaxed) {
        call_probes::detach_from_parent();
    }
    state::with(|state| {
        // A child that is forked in a test belongs to that test.
        state.splits_tests &= state.test == 0;
        state.detach_from_parent();
        Some(())
    });
}
