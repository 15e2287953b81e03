from django.test import SimpleTestCase, TestCase
from shop import total


class WithData(TestCase):
    @classmethod
    def setUpTestData(cls):
        cls.bill = total(11)

    def test_passes(self):
        total(1)

    def test_fails(self):
        print("about to fail")
        self.assertEqual(self.bill, 110)


class Simple(SimpleTestCase):
    def test_subtests(self):
        for quantity in (12, 2):
            with self.subTest(quantity):
                self.assertEqual(total(quantity), 10 * quantity)
