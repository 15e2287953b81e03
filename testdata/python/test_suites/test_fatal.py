import os
import signal

import pytest
import stack


@pytest.mark.parametrize("number", [1, 2, 3, 4])
def test_dies_at_two(number):
    if stack.double(number) == 4:
        os.kill(os.getpid(), signal.SIGKILL)
