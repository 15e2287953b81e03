"""A request and its response, as a call. The recorder's `http` module says what it is sent."""

from __future__ import annotations

import os
import sys

from _runsayer import native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

NUMBER_HEADER = "x-runsayer-request"
LARGEST_BODY = 8 << 20
# A body of up to this length is read before the application starts, since it may never ask for it.
LARGEST_EARLY_BODY = 1 << 20

requests_begun = 0


class Body:
    """What has passed of one."""

    def __init__(self, length: int | None = None) -> None:
        self.pieces: list[bytes] = []
        self.size = 0
        self.length = length
        self.is_whole = length == 0

    def add(self, piece: object) -> None:
        if isinstance(piece, (bytes, bytearray, memoryview)):
            self.size += len(piece)
            if self.size <= LARGEST_BODY:
                self.pieces.append(bytes(piece))
        self.is_whole |= self.length is not None and self.size >= self.length

    def json(self) -> object:
        if max(self.size, self.length or 0) > LARGEST_BODY:
            return {"$uncomparable": f"more than {LARGEST_BODY >> 20} MB"}
        if not self.is_whole:
            return {"$uncomparable": "it was not read to its end"}
        return {"$type": "bytes", "$value": b"".join(self.pieces).decode("latin-1")}


class Exchange:
    def __init__(self, method: str, path: str, query: str, headers: list[tuple[str, str]]) -> None:
        global requests_begun
        requests_begun += 1
        number = f"{os.getpid()}-{requests_begun}"
        self.request: dict[str, object] = {"number": number, "method": method, "path": path}
        self.request.update(query=query, headers=headers)
        named = dict(headers)
        length = named.get("content-length", "")
        is_chunked = "transfer-encoding" in named
        self.received = Body(int(length) if is_number(length) and not is_chunked else None)
        # Without either header, only a newer HTTP can still have a body.
        self.received.is_whole |= not is_chunked and not is_number(length)
        # A client that expects a go-ahead must not get it from us.
        self.reads_early = 0 < (self.received.length or 0) <= LARGEST_EARLY_BODY
        self.reads_early &= "expect" not in named
        self.size_on_entry = 0
        self.response: dict[str, object] = {}
        self.sent = Body()
        self.call = 0

    def begin(self) -> None:
        """The running code then belongs to it."""
        self.size_on_entry = self.received.size
        self.call = native.begin_call(self.input())

    def input(self) -> bytes:
        return encoded({**self.request, "body": self.received.json()})

    def respond(self, status: int, headers: Iterable[tuple[str, str]]) -> None:
        headers = list(headers)
        self.response = {"status": status, "headers": headers}
        lengths = [value for name, value in headers if name.lower() == "content-length"]
        self.sent = Body(int(lengths[0]) if lengths and is_number(lengths[0]) else None)

    def end(self, error: BaseException | None = None) -> None:
        call, self.call = self.call, 0
        if not call:
            return
        ending = native.RETURNED
        result = {**self.response, "body": self.sent.json()}
        if isinstance(error, (Exception, SystemExit)):
            ending = native.RAISED
            result = {"raised": type(error).__name__, "message": message_of(error), **result}
        elif not self.response:
            result = {"$uncomparable": "no response was begun"}
        result["secrets"] = signing_keys()
        late_input = self.input() if self.received.size > self.size_on_entry else b""
        native.end_call(call, ending, encoded(result), late_input)


def signing_keys() -> list[str]:
    """Django's, for the recorder to mask."""
    lazy = fields_of(sys.modules.get("django.conf")).get("settings")
    settings = fields_of(fields_of(lazy).get("_wrapped"))
    # A test may have laid other settings over them.
    while "SECRET_KEY" not in settings and "default_settings" in settings:
        settings = fields_of(settings["default_settings"])
    fallbacks = settings.get("SECRET_KEY_FALLBACKS")
    keys = [settings.get("SECRET_KEY"), *(fallbacks if type(fallbacks) is list else ())]
    return [text_of(key) for key in keys if type(key) in (str, bytes)]


def fields_of(thing: object) -> dict[str, Any]:
    """It runs none of the object's code, which may be traced."""
    try:
        fields: dict[str, Any] = object.__getattribute__(thing, "__dict__")
    except AttributeError:
        return {}
    return fields


def is_number(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) < 20


def message_of(error: BaseException) -> str:
    try:
        return str(error).encode(errors="replace").decode()
    except Exception:
        return ""


def text_of(raw: object) -> str:
    """WSGI has a character for each byte."""
    if not isinstance(raw, (bytes, bytearray)):
        text = str(raw)
        is_bytes = text.isascii() or max(text) <= "\xff"
        raw = text.encode("latin-1" if is_bytes else "utf-8", "replace")
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode("latin-1")


def escaped(path: str) -> str:
    """For a path whose escapes the server has undone."""
    return path.replace("%", "%25").replace("?", "%3F").replace("#", "%23")


def encoded(value: object) -> bytes:
    return json_of(value).encode()


def json_of(value: object) -> str:
    """The application may have a module named `json` of its own, or have patched that one."""
    from _json import encode_basestring_ascii as quoted

    if isinstance(value, dict):
        return "{" + ",".join([f'"{name}":{json_of(part)}' for name, part in value.items()]) + "}"
    if isinstance(value, (list, tuple)):
        return "[" + ",".join(map(json_of, value)) + "]"
    return str(value) if type(value) is int else quoted(str(value))
