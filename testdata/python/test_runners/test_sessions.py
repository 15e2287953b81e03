import sys

from shop import total


def test_subtests(subtests):
    for quantity in (11, 1):
        with subtests.test(quantity=quantity):
            print(quantity)
            assert total(quantity) == 10 * quantity


def test_sessions(pytester, monkeypatch):
    """The inner test has this one's id."""
    monkeypatch.delitem(sys.modules, __name__)
    pytester.makepyfile("import shop\ndef test_sessions(): assert shop.total(2) == 0")
    pytester.runpytest_inprocess().assert_outcomes(failed=1)
