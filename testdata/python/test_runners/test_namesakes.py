import copy
import doctest
import unittest

import testtools
from shop import total


class Priced(unittest.TestCase):
    def __init__(self, name="runTest", quantity=1):
        super().__init__(name)
        self.quantity = quantity

    def runTest(self):
        self.assertEqual(total(self.quantity), 10 * self.quantity)


class Scenarios(unittest.TestCase):
    scenario = None

    def id(self):
        return f"scenario {self.scenario}"

    def run(self, result):
        if self.scenario:
            return super().run(result)
        for scenario in (1, 11):
            clone = copy.copy(self)
            clone.scenario = scenario
            clone.run(result)

    def runTest(self):
        self.assertEqual(total(self.scenario), 10 * self.scenario)


class Retrying:
    def run(self, result):
        super().run(unittest.TestResult())
        super().run(result)


class Retried(Retrying, unittest.TestCase):
    quantities = iter([11, 1])

    def runTest(self):
        self.assertLess(total(next(self.quantities)), 50)


class WithDetails(testtools.TestCase):
    def runTest(self):
        self.assertEqual(total(11), 110)


def load_tests(*_):
    replayed = testtools.PlaceHolder("ran elsewhere")
    priced = [Priced(quantity=1), Priced(quantity=11)]
    twice = [doctest.DocTestSuite("documented") for _ in range(2)]
    return unittest.TestSuite([*priced, *twice, Scenarios(), WithDetails(), Retried(), replayed])
