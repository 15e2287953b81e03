"""Runs a command on a system that lacks one call: refuse_call.py NAME COMMAND..."""

import ctypes
import errno
import os
import platform
import struct
import sys

NUMBERS = {"landlock": 444, "unshare": {"x86_64": 272, "aarch64": 97}[platform.machine()]}
LOAD_NUMBER, JUMP_IF_EQUAL, RETURN = 0x20, 0x15, 0x06

steps = [
    (LOAD_NUMBER, 0, 0, 0),
    (JUMP_IF_EQUAL, 0, 1, NUMBERS[sys.argv[1]]),
    (RETURN, 0, 0, 0x50000 | errno.ENOSYS),
    (RETURN, 0, 0, 0x7FFF0000),
]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
program = struct.pack("HP", len(steps), ctypes.addressof(code))
prctl = ctypes.CDLL(None).prctl
assert prctl(38, 1, 0, 0, 0) == 0 and prctl(22, 2, program, 0, 0) == 0
os.execv(sys.argv[2], sys.argv[2:])
