"""Tests replace this with one of the effects, whose RESULT the program calls and prints."""

RESULT = str
