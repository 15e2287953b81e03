"""The native half of the probe, built from `probes/python/native`."""

from collections.abc import Callable
from types import CodeType
from typing import NoReturn

# How a call or a test ends, and two of a test's streams. `crates/wire` says what they mean.
RETURNED: int
RAISED: int
PASSED: int
FAILED: int
SKIPPED: int
SHARED: int
SUSPENDED: int
SHARED_WORK_STREAM: int
WITHOUT_RUNNER_STREAM: int

def record_into(folder: bytes, test: int, exact: bool, /) -> None: ...
def site_type() -> type: ...
def new_function(unit: int, index: int, /) -> int: ...
def new_site(kind: type, function: int, description: tuple[object, ...], /) -> object: ...
def add_code(code: CodeType, site: object, /) -> None: ...
def set_plain_code(traced: CodeType, plain: CodeType, /) -> None: ...
def plain_code(code: object, /) -> CodeType | None:
    """None unless the code is traced."""

def set_handlers(*handlers: Callable[..., object]) -> None:
    """In the order of `CodeHandler` in `native/src/intercept.rs`."""

def expect_tests() -> None:
    """Processes that are started from now on give their calls to this one's running test."""

def follow_tests() -> None:
    """Gives this process's calls to the running test of the nearest ancestor that expects any."""

def begin_test(token: int, name: bytes, arguments: bytes, /) -> None: ...
def send_stream(stream: int, text: bytes, /) -> None: ...
def end_test(outcome: int, stdout: bytes, stderr: bytes, /) -> None: ...
def split_calls(
    limit: int,
    describe_type: Callable[..., object],
    describe_error: Callable[..., object],
    delegate: Callable[..., object],
    system: dict[str, object],
    stream_names: tuple[str, str],
    /,
) -> None:
    """From now on, nothing is recorded outside the calls that may become runs."""

def copy_printing(
    methods: tuple[object, ...], stdout: tuple[object, object], stderr: tuple[object, object], /
) -> None: ...
def begin_call(input: bytes, /) -> int:
    """The running code, and the tasks that it makes, belong to it. 0 if they are in one already."""

def end_call(call: int, ending: int, result: bytes, late_input: bytes, /) -> None: ...
def current_call() -> int:
    """0 outside any."""

def enter_call(call: int, /) -> None: ...
def lend_thread(call: int, /) -> None:
    """What this thread runs belongs to that call, unless its context says otherwise."""

def expect_greenlets(module: object, /) -> None: ...
def pause_call(call: int, yielded: object, /) -> object: ...
def resume_call(call: int, /) -> None: ...
def call_paused(function: Callable[..., object], first: object, second: object, /) -> object: ...
def paused(function: Callable[..., object], /) -> Callable[..., object]:
    """The function, recording nothing while it runs. It has no frame, and can be a method."""

def count_pause(step: int, /) -> int:
    """Begins or ends pauses of this thread's recording, and returns how many there are now."""

def run_main(prepare: Callable[[str], object], path: str, /) -> NoReturn: ...
def exit(status: int, /) -> NoReturn:
    """C's `exit`: unlike `os._exit`, it flushes what extension modules have printed."""

def ask(socket: bytes, question: bytes, /) -> bytes:
    """The answer is empty when nobody listens."""

def serve(socket: bytes, greeting: bytes, prepare: Callable[[], object], /) -> bytes:
    """Calls `prepare`, and forks. Each child returns its job; without one, this returns nothing."""

def with_finalizers(objects: list[object], /) -> list[object]: ...
