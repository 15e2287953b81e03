import os
import sys
from pathlib import Path


def read(path):
    absolute, folder, encoded = os.path.abspath(path), os.path.dirname(path), os.fsencode(path)
    message = f"reading {path} now"
    parts = path.split("/")
    wrapped = Path(path)
    with open(wrapped, "rb", buffering=0) as file:
        return file.read().decode()


arguments = sys.argv
print(read(arguments[1]))
