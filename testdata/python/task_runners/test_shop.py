import os
import unittest

import shop


class Shop(unittest.TestCase):
    def test_total(self):
        quantity = int(os.environ.get("QUANTITY", 1))
        self.assertEqual(shop.total(quantity), 10 * quantity)
