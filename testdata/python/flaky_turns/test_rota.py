import unittest

import rota


class Rota(unittest.TestCase):
    def test_flaky(self):
        self.assertNotEqual(rota.next_shift(["ada", "bo", "cy"]), "CY")

    def test_steady(self):
        self.assertEqual(rota.clamp(1, 5), 1)
