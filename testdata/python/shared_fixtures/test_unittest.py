import unittest

from shop import total


def setUpModule():
    total(1)


def tearDownModule():
    total(-1)


class Base(unittest.TestCase):
    quantity = 2

    @classmethod
    def setUpClass(cls):
        cls.bill = total(cls.quantity)

    @classmethod
    def tearDownClass(cls):
        total(-2)

    def test_first(self):
        total(0)

    def test_second(self):
        self.assertEqual(self.bill, 10 * self.quantity)


class Heir(Base):
    quantity = 11


class Broken(Base):
    @classmethod
    def setUpClass(cls):
        raise ValueError(f"no use for {total(3)}")


class Absent(Base):
    @classmethod
    def setUpClass(cls):
        raise unittest.SkipTest("not today")
