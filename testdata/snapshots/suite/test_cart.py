import os
import unittest

import cart


class CartTest(unittest.TestCase):
    def test_small(self):
        self.assertEqual(cart.total([10, 20]), 30)

    def test_large(self):
        self.assertEqual(cart.total([100, 20]), 110)

    @unittest.skip("no coupons yet")
    def test_coupon(self):
        self.assertEqual(cart.total([10, -1]), 9)

    def test_lane(self):
        # Every third attempt fails.
        with open("tickets", "a") as tickets:
            tickets.write("x")
        self.assertEqual(cart.lane(os.path.getsize("tickets")), "open")
