//! Takes in a module as it is loaded: asks the recorder what to trace, and switches those probes on.

use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::atomic::Ordering::{Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::{env, fs};

use crate::abi::{self, Briefing, PROBES, Plain, Probe};
use crate::site::Function;
use crate::state::{self, State};
use crate::{forking, garbage, observe, quick, stack, system, test_program, tests, wire};

static HAS_STARTED: AtomicBool = AtomicBool::new(false);
static HOLDS_FOR_A_FORK: AtomicBool = AtomicBool::new(false);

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
    let attach = |state: &mut State| {
        let Briefing { functions: assignments, shapes, switch } = briefing(state, description)?;
        let shapes = &*shapes.leak();
        // SAFETY: a briefing is only given for a module of this version, with these slots.
        let [functions, probes] = unsafe {
            [(functions, assignments.len()), (probes, abi::SLOTS)]
                .map(|it| std::slice::from_raw_parts(it.0, it.1))
        };
        probes[PROBES].store(switch as usize, Release);
        for (probe, address) in table() {
            probes[probe as usize].store(address.addr(), Release);
        }
        for (slot, assignment) in
            functions.iter().zip(assignments).filter(|it| !it.1.roles.is_empty())
        {
            slot.store(
                Box::into_raw(Box::new(Function::new(assignment, shapes))).expose_provenance(),
                Release,
            );
        }
        Some(())
    };
    state::with(attach);
    // SAFETY: as above.
    unsafe { system::__errno_location().write(errno) };
}

fn start(program: usize) {
    garbage::prepare(program);
    stack::prepare();
    system::pthread_atfork(before_fork, after_fork, in_child);
    let will_serve = state::with(|state| {
        let options = env::var("RUNSAYER_OPTIONS").unwrap_or_default();
        let has = |option: &str| options.split(' ').any(|it| it == option);
        state.folder = env::var_os(wire::FOLDER_VARIABLE)?.into();
        // A build script may use the code that is traced, but is no part of the run.
        state.socket = env::var_os(abi::SOCKET_VARIABLE)
            .filter(|_| env::var_os("CARGO_CFG_TARGET_OS").is_none())
            .map(PathBuf::from);
        state.test = env::var(wire::TEST_VARIABLE).ok().and_then(|it| it.parse().ok()).unwrap_or(0);
        let log = env::var_os(abi::DOCTEST_LOG_VARIABLE).and_then(|path| fs::metadata(path).ok());
        state.test += log.map_or(0, |log| log.len());
        (state.is_exact, state.splits_tests) = (has("exact"), has("tests") && state.test == 0);
        tests::ctest::join(state);
        state.fork_socket = env::var_os("RUNSAYER_FORK")
            .filter(|it| !it.is_empty() && state.socket.is_some())
            .map(PathBuf::from);
        state.start_afresh();
        state.fork_socket.as_ref().map(drop)
    });
    will_serve.inspect(|()| system::set_variable(c"RUNSAYER_FORK", c""));
}

/// The recorder needs a description only the first time that it meets it.
fn briefing(state: &State, description: &[u8]) -> Option<Briefing> {
    let (head, rest) = description.split_at_checked(abi::DESCRIPTION_HEAD_BYTES)?;
    let (mut stream, mut reply) = (UnixStream::connect(state.socket.as_ref()?).ok()?, [0]);
    stream.write_all(head).and_then(|()| stream.read_exact(&mut reply)).ok()?;
    let answer =
        system::finish_asking(stream, if reply == [abi::SEND_THE_REST] { rest } else { &[] })?;
    Briefing::read(&mut answer.as_slice())
}

fn table() -> [(Probe, *const ()); PROBES] {
    [
        (Probe::Enter, quick::enter as _),
        (Probe::Leave, quick::leave as _),
        (Probe::Pass, quick::pass as _),
        (Probe::PassAt, observe::pass_at as _),
        (Probe::Value, quick::value as _),
        (Probe::ValueAt, observe::value_at as _),
        (Probe::Count, quick::count as _),
        (Probe::Operands, observe::operands as _),
        (Probe::Compare, quick::compare as _),
        (Probe::Calculate, observe::calculate as _),
        (Probe::StartLoop, observe::start_loop as _),
        (Probe::TurnLoop, observe::turn_loop as _),
        (Probe::Land, observe::land as _),
        (Probe::Throw, observe::throw as _),
        (Probe::Declare, garbage::declare as _),
        (Probe::Allocate, garbage::allocate as _),
        (Probe::Resize, garbage::resize as _),
        (Probe::Ready, forking::ready as _),
        (Probe::BeginTestProgram, test_program::begin as _),
        (Probe::Pause, tests::pause as _),
        (Probe::RegisterCppTest, tests::register_cpp_test as _),
        (Probe::IgnoreRustTest, tests::ignore_rust_test as _),
        (Probe::BeginRustTest, tests::begin_rust_test as _),
        (Probe::EndRustTest, tests::end_rust_test as _),
    ]
}

extern "C" fn before_fork() {
    let has_locked = state::lock();
    HOLDS_FOR_A_FORK.store(has_locked, Relaxed);
}

extern "C" fn after_fork() {
    if HOLDS_FOR_A_FORK.load(Relaxed) {
        state::unlock();
    }
}

extern "C" fn in_child() {
    after_fork();
    state::with(|state| {
        // A child that is forked in a test belongs to that test.
        state.splits_tests &= state.test == 0;
        state.leave_the_parent();
        Some(())
    });
}
