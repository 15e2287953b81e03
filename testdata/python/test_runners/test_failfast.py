import os
import time

from django.test import SimpleTestCase
from shop import total


class Quick(SimpleTestCase):
    def test_fails(self):
        while not os.path.exists("begun"):
            time.sleep(0.01)
        self.assertEqual(total(11), 110)


class Slow(SimpleTestCase):
    def test_is_cut_off(self):
        open("begun", "w").close()
        time.sleep(100)
