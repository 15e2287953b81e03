"""What the recorder asks of this process, and where the run or test at hand begins and ends."""

from __future__ import annotations

import _imp
import os
import sys

from _runsayer import native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

OPTIONS = os.environ.get("RUNSAYER_OPTIONS", "").split()
TEST_VARIABLE = "RUNSAYER_TEST"
ENVIRONMENT_VARIABLES = ("TOX_ENV_NAME", "NOX_CURRENT_SESSION", "HATCH_ENV_ACTIVE")
OUTPUT_LIMIT = 1 << 20


def record_into(folder: str) -> None:
    os.environ["RUNSAYER_SEGMENTS"] = folder
    test = int(os.environ.get(TEST_VARIABLE, 0))
    native.record_into(os.fsencode(folder), test, "exact" in OPTIONS)


class OpenRun:
    """A test, or work that tests share, which has begun and not ended."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.token = 0
        # The names of the shared work that it depends on.
        self.depends_on: list[str] = []


class TestSplitter:
    """Splits the process into one run for each test. A test inside a test is part of the outer."""

    def __init__(self) -> None:
        self.begun = 0
        self.running: object = None
        # The running test, and then the shared work that has interrupted it.
        self.stack: list[OpenRun] = []
        self.process = os.getpid()
        self.is_inside_another = TEST_VARIABLE in os.environ
        names = filter(None, map(os.environ.get, ENVIRONMENT_VARIABLES))
        self.environment = next(names, os.path.basename(sys.prefix))
        self.folder = ""
        # By name: the number of each different test that has it.
        self.numbers_by_name: dict[str, dict[object, int]] = {}
        # Each is told the name of a test that begins, and None when that ends.
        self.watchers: list[Callable[[str | None], None]] = []

    def is_idle(self) -> bool:
        return self.running is None and not self.is_inside_another

    def is_running(self, test: object) -> bool:
        return test is not None and self.running is test and self.process == os.getpid()

    def distinct(self, name: str, identity: object) -> str:
        """Tests of one name are attempts at one test, so a different test needs another."""
        numbers = self.numbers_by_name.setdefault(name, {})
        number = numbers.setdefault(identity, len(numbers) + 1)
        return name if number == 1 else f"{name} ({number})"

    def begin(self, test: object, name: str) -> None:
        """The recorder adds a qualifier to the name if another process has used that name."""
        if not self.is_idle():
            return
        python = "Python {}.{}".format(*sys.version_info)
        qualifiers = (self.environment, python, self.folder)
        self.running, self.process = test, os.getpid()
        self.stack = [OpenRun("\0".join((name.replace("\0", "\\0"), *qualifiers)))]
        self.begin_again()
        for watcher in self.watchers:
            watcher(name)

    def begin_again(self, arguments: str = "") -> None:
        """What the test did until now is dropped. With arguments, this is one of its examples."""
        work = self.stack[-1]
        self.begun += 1
        work.token = self.process << 32 | self.begun
        self.enter(work, arguments)
        send_shared_work(work.depends_on)

    def enter(self, work: OpenRun, arguments: str = "") -> None:
        # This is how the processes that the test starts know whose they are.
        os.environ[TEST_VARIABLE] = str(work.token)
        native.begin_test(work.token, encoded(work.name), encoded(arguments))

    def depend_on(self, names: list[str]) -> None:
        """Puts this shared work into the run of the running test."""
        work = self.stack[-1]
        new = [name for name in dict.fromkeys(names) if name not in work.depends_on]
        work.depends_on += new
        send_shared_work(new)

    def begin_shared_work(self, name: str) -> None:
        """Interrupts the running test. Any earlier work of this name is forgotten."""
        native.end_test(native.SUSPENDED, b"", b"")
        self.stack.append(OpenRun(name))
        self.begin_again()

    def end_shared_work(self) -> list[str]:
        """Goes back to the test. Returns what a test that uses this work depends on."""
        if self.process != os.getpid():  # The work has forked, and this is the child.
            return []
        work = self.stack.pop()
        native.end_test(native.SHARED, b"", b"")
        self.enter(self.stack[-1])
        return [*work.depends_on, work.name]

    def share_with_examples(self) -> None:
        """What the test did until now, in its fixtures, is for all of its examples."""
        native.end_test(native.SHARED, b"", b"")
        self.stack[-1].depends_on.append(self.stack[-1].name)
        self.begin_again()

    def end_example(self, outcome: int, stderr: str) -> None:
        native.end_test(outcome, b"", encoded(stderr))
        self.begin_again()

    def end(self, test: object, outcome: int, stdout: str, stderr: str) -> None:
        if self.is_running(test):
            for watcher in self.watchers:
                watcher(None)
            native.end_test(outcome, encoded(stdout), encoded(stderr))
            os.environ.pop(TEST_VARIABLE, None)
            self.running = None

    def drop(self, test: object) -> None:
        """Ends it without a run."""
        if self.is_running(test):
            while len(self.stack) > 1:
                self.end_shared_work()
            self.end(test, native.SHARED, "", "")


def send_without_runner() -> None:
    """The program runs this test itself, so what it does outside tests is worth a run too."""
    native.send_stream(native.WITHOUT_RUNNER_STREAM, b"1")


def send_shared_work(names: list[str]) -> None:
    if names:
        native.send_stream(native.SHARED_WORK_STREAM, encoded("\n".join([*names, ""])))


def encoded(text: str) -> bytes:
    whole = text.encode(errors="replace")
    if len(whole) <= OUTPUT_LIMIT:
        return whole
    # A difference in the part that is left out must still show.
    end = f"\n[{len(whole)} bytes in all, with the hash {_imp.source_hash(0, whole).hex()}]"
    return whole[: OUTPUT_LIMIT - len(end)] + end.encode()


TESTS = TestSplitter()
