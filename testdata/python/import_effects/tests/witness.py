"""Adds a byte to forked.log in each forked run. As test code, it is not traced."""

import os

IMPORTED_IN = os.getpid()


def note_if_forked():
    if os.getpid() != IMPORTED_IN:
        with open("forked.log", "a") as log:
            log.write(".")
