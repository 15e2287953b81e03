import unittest

import test_unittest


class Secretive(unittest.TestResult):
    def addFailure(self, test, error):
        print("failed")


test_unittest.Stack("test_fails").run(Secretive())
