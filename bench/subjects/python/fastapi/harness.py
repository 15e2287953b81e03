"""Encode a dictionary or a model, with the options in the input: one on each line."""

import argparse
import json
import sys
from pathlib import Path

import pydantic
from fastapi.encoders import jsonable_encoder

Model = pydantic.create_model("Model", foo=(str, ...), bar=(str, "bar"), bla=(str, "bla"))


def keys(text: str) -> set[str]:
    return set(text.split(","))


parser = argparse.ArgumentParser(argument_default=argparse.SUPPRESS)
parser.add_argument("-o", dest="obj", type=json.loads)
parser.add_argument("-m", dest="obj", type=lambda text: Model(**json.loads(text)))
parser.add_argument("-i", dest="include", type=keys)
parser.add_argument("-e", dest="exclude", type=keys)
parser.add_argument("-a", dest="by_alias", action="store_false")
parser.add_argument("-s", dest="skip_defaults", action="store_true")
parser.add_argument("-u", dest="exclude_unset", action="store_true")
parser.add_argument("-d", dest="exclude_defaults", action="store_true")
parser.add_argument("-n", dest="exclude_none", action="store_true")
parser.add_argument("-c", dest="custom_encoder", action="store_const", const={str: repr})
parser.add_argument("-q", dest="sqlalchemy_safe", action="store_false")
options = parser.parse_args(Path(sys.argv[1]).read_text(encoding="utf-8").splitlines())

jsonable_encoder(**vars(options))
