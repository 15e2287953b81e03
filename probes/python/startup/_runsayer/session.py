"""What the recorder asks of this process, and where the run or test at hand begins and ends."""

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
        self.process = os.getpid()
        self.is_inside_another = TEST_VARIABLE in os.environ

    def begin(self, test: object, name: str) -> None:
        if self.running is not None or self.is_inside_another:
            return
        self.begun += 1
        self.running, self.process = test, os.getpid()
        token = self.process << 32 | self.begun
        # This is how the processes that the test starts know whose they are.
        os.environ[TEST_VARIABLE] = str(token)
        native.begin_test(token, encoded(name))

    def end(self, test: object, outcome: int, stdout: str, stderr: str) -> None:
        if self.running is test and self.process == os.getpid():
            native.end_test(outcome, encoded(stdout), encoded(stderr))
            os.environ.pop(TEST_VARIABLE, None)
            self.running = None


def encoded(text: str) -> bytes:
    return text[:OUTPUT_LIMIT].encode(errors="replace")


TESTS = Tests()
