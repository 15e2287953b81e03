"""Runs unittest without its report, which has times and differs between versions of Python."""

import io
import unittest

unittest.main("test_cart", testRunner=unittest.TextTestRunner(io.StringIO()))
