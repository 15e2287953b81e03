"""What the recorder asks of this process, and where the run or test at hand begins and ends."""

import _imp
import os

from _runsayer import native

OPTIONS = os.environ.get("RUNSAYER_OPTIONS", "").split()
TEST_VARIABLE = "RUNSAYER_TEST"
OUTPUT_LIMIT = 1 << 20
PASSED, FAILED, SKIPPED = range(3)


def record_into(folder: str) -> None:
    os.environ["RUNSAYER_SEGMENTS"] = folder
    test = int(os.environ.get(TEST_VARIABLE, 0))
    native.record_into(os.fsencode(folder), test, "exact" in OPTIONS)


class Tests:
    """Splits the process into one run for each test. A test inside a test is part of the outer."""

    def __init__(self) -> None:
        self.begun = 0
        self.running: object = None
        self.name = ""
        self.process = os.getpid()
        self.is_inside_another = TEST_VARIABLE in os.environ

    def begin(self, test: object, name: str) -> None:
        if self.running is not None or self.is_inside_another:
            return
        self.running, self.name, self.process = test, name, os.getpid()
        self.begin_again()

    def begin_again(self, arguments: str = "") -> None:
        """What the test did until now is dropped. With arguments, this is one of its examples."""
        self.begun += 1
        token = self.process << 32 | self.begun
        # This is how the processes that the test starts know whose they are.
        os.environ[TEST_VARIABLE] = str(token)
        native.begin_test(token, encoded(self.name), encoded(arguments))

    def is_running(self, test: object) -> bool:
        return self.running is test and self.process == os.getpid()

    def end_example(self, outcome: int, stderr: str) -> None:
        native.end_test(outcome, b"", encoded(stderr))
        self.begin_again()

    def end(self, test: object, outcome: int, stdout: str, stderr: str) -> None:
        if self.is_running(test):
            native.end_test(outcome, encoded(stdout), encoded(stderr))
            os.environ.pop(TEST_VARIABLE, None)
            self.running = None


def encoded(text: str) -> bytes:
    whole = text.encode(errors="replace")
    if len(whole) <= OUTPUT_LIMIT:
        return whole
    # A difference in the part that is left out must still show.
    end = f"\n[{len(whole)} bytes in all, with the hash {_imp.source_hash(0, whole).hex()}]"
    return whole[: OUTPUT_LIMIT - len(end)] + end.encode()


TESTS = Tests()
