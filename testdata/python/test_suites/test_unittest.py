import unittest

import stack


class Stack(unittest.TestCase):
    def test_passes(self):
        self.assertEqual(stack.double(1), 2)

    def test_fails(self):
        print("about to fail")
        self.assertEqual(stack.double(2), 5)

    def test_raises(self):
        stack.pop()

    def test_skipped(self):
        self.skipTest("not today")

    @unittest.expectedFailure
    def test_known_to_fail(self):
        self.assertEqual(stack.double(1), 3)

    @unittest.expectedFailure
    def test_passes_unexpectedly(self):
        pass

    def test_subtests_pass(self):
        for number in (1, 2):
            with self.subTest(number):
                self.assertTrue(stack.double(number))

    def test_one_subtest_fails(self):
        for number in (0, 1):
            with self.subTest(number):
                self.assertTrue(stack.double(number))

    def test_cleanup_fails(self):
        self.addCleanup(stack.pop)


if __name__ == "__main__":
    unittest.main()
