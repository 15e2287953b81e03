import unittest
from unittest import mock

from box import Box, BoxError, shown


class Boxes(unittest.TestCase):
    def test_equal(self):
        self.assertEqual(Box(1), Box(2), Box(3))

    def test_lists(self):
        self.assertEqual([Box(1)], [Box(2)])

    def test_dicts(self):
        self.assertEqual({1: Box(1)}, {2: Box(2)})

    def test_sets(self):
        self.assertEqual({Box(1)}, {Box(2)})

    def test_counts(self):
        self.assertCountEqual([Box(1)], [Box(2)])

    def test_mock(self):
        called = mock.Mock()
        called(Box(1))
        called.assert_not_called()

    def test_subtest(self):
        with self.subTest(box=Box(1)):
            raise BoxError

    def test_shows_it_itself(self):
        with self.assertRaises(AssertionError):
            self.assertEqual([Box(1)], [Box(2)])
        self.assertEqual(shown(Box(1)), "")
