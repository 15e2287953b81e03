import os
import subprocess
import sys

import pytest
import stack


def test_empty():
    pass


def test_fails():
    print("about to fail")
    assert stack.double(2) == 5


def test_fills_the_stack():
    stack.push(5)


def test_needs_the_test_before():
    assert stack.pop() == 5


@pytest.mark.parametrize("number", [1, 2])
def test_each(number):
    assert stack.double(number) == 2


@pytest.mark.skip
def test_skipped():
    pass


@pytest.mark.xfail
def test_known_to_fail():
    assert stack.double(1) == 3


def test_teardown_fails(request):
    request.addfinalizer(lambda: 1 / 0)


def test_in_other_processes():
    if os.fork() == 0:
        stack.double(7)
        os._exit(0)
    os.wait()
    subprocess.run([sys.executable, "-c", "import stack; stack.double(8)"], check=True)
