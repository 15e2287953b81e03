import pytest


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(call):
    yield
    if call.excinfo:
        str(call.excinfo.value)
