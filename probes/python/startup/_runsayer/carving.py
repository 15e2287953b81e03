"""Notes the calls that lead into changed code, for `crates/record/src/search.rs` to read.

The run that does this is compared with nothing, so it may keep objects alive and be slow.
"""

from __future__ import annotations

import inspect
import json
import os
import re
import sys
import threading
from collections import Counter
from contextlib import suppress
from types import CodeType, FrameType
from typing import Any

from _runsayer import documented, local_code, session, terms
from _runsayer.public_names import Member, PublicNames, is_private, place_of

FOLDER = os.environ["RUNSAYER_CARVE"]
# So many calls of the project are looked at in one test, and in a command without tests.
MOST_IN_A_TEST = 20_000
MOST_IN_A_COMMAND = 500_000
# Of one function in one test: so many calls are noted, and so many that miss the change.
MOST_NOTED = 40
MOST_AS_MATERIAL = 2
MOST_REMEMBERED = 20_000
# Of the functions that name a changed one.
MOST_UNRUN = 30
NOT_OF_TESTS = (*terms.LIBRARIES, "<", os.path.dirname(__file__))
RESUMABLE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


class OpenCall:
    def __init__(self, frame: FrameType, member: Member) -> None:
        self.frame, self.member, self.values = frame, member, dict(frame.f_locals)
        self.term: dict[str, Any] | None = None
        self.is_noted = False

    def receiver(self) -> object:
        return self.values.get(self.frame.f_code.co_varnames[0])


class Carver(threading.local):
    def __init__(self, request: dict[str, Any], names: PublicNames) -> None:
        self.request, self.names, self.writer = request, names, terms.TermWriter(names)
        self.targets = {tuple(target) for target in request["targets"]}
        # By code: the function that it is, and whether it has changed.
        self.known: dict[CodeType, tuple[Member | None, bool]] = {}
        self.stack: list[OpenCall] = []
        self.suspended: dict[FrameType, OpenCall] = {}
        self.counts: Counter[tuple[str, bool]] = Counter()
        self.direct: set[str] = set()
        self.members_read = 0
        # Whether changed code asks an object for its class, which tests seldom derive from.
        self.minds_class = False
        self.described: set[tuple[str, str]] = set()
        self.left = MOST_IN_A_COMMAND if request["tests"] is None else MOST_IN_A_TEST

    def on_event(self, frame: FrameType, event: str, result: object) -> None:
        try:
            if event == "call":
                if self.names.qualifier(frame.f_code.co_filename) is not None:
                    self.enter(frame)
                elif not frame.f_code.co_filename.startswith(NOT_OF_TESTS):
                    self.writer.set_fields |= local_code.fields_set_by(frame.f_code)
            elif event == "return" and self.stack and self.stack[-1].frame is frame:
                self.leave(result)
        except Exception:  # An object that resists being looked at must not end the test.
            return

    def look_up(self, code: CodeType) -> tuple[Member | None, bool]:
        self.names.refresh()
        found = (
            self.names.members.get(place_of(code)),
            (self.names.qualifier(code.co_filename), code.co_name) in self.targets,
        )
        # A module that is still being imported has no names yet.
        if self.names.modules_seen:
            self.known[code] = found
        return found

    def enter(self, frame: FrameType) -> None:
        self.left -= 1
        if self.left < 0:
            return self.stop()
        member, has_changed = self.known.get(frame.f_code) or self.look_up(frame.f_code)
        if frame in self.suspended:
            self.stack.append(self.suspended[frame])
        elif member:
            self.open(OpenCall(frame, member))
        if has_changed:
            self.minds_class |= not {"type", "__class__"}.isdisjoint(frame.f_code.co_names)
            for opened in self.stack[:4] + self.stack[4:][-4:]:
                self.note(opened, reaches=True)

    def open(self, opened: OpenCall) -> None:
        member, writer = opened.member, self.writer
        if not self.stack:
            self.direct.add(member.qualified)
            opened.term = writer.whole(member, opened.values)
        elif member.attribute == "__init__" and len(writer.constructed) < MOST_REMEMBERED:
            made = opened.receiver()
            writer.constructed.setdefault(id(made), (made, member, opened.values))
        if opened.frame.f_code.co_flags & RESUMABLE:
            self.suspended[opened.frame] = opened
        self.stack.append(opened)

    def leave(self, result: object) -> None:
        opened = self.stack.pop()
        if self.stack or opened.term is None:
            return
        self.note(opened, reaches=False)
        if opened.member.attribute == "__init__":
            self.writer.remember(opened.receiver(), opened.term)
        elif opened.frame not in self.suspended:
            if opened.member.form in ("method", "set"):
                self.writer.remember_step(opened.receiver(), opened.term)
            self.writer.remember(result, opened.term)

    def note(self, opened: OpenCall, reaches: bool) -> None:
        if opened.is_noted:
            return
        opened.is_noted, key = reaches, (opened.member.qualified, reaches)
        self.counts[key] += 1
        count = self.counts[key]
        # A long loop's later turns are noted ever more rarely.
        if count > (MOST_NOTED if reaches else MOST_AS_MATERIAL) and count & (count - 1):
            return
        if term := opened.term or self.writer.whole(opened.member, opened.values):
            self.describe(list(self.writer.used.values()))
            self.writer.used.clear()
            write({"call": {"call": term, "reaches_change": reaches}})
            if reaches and self.minds_class and (other := terms.on_a_subclass(term)):
                write({"call": {"call": other, "reaches_change": True}})

    def describe(self, members: list[Member]) -> None:
        for member in members:
            if (member.qualified, access := self.access(member)) not in self.described:
                self.described.add((member.qualified, access))
                write({"function": signature(member, access, self.writer)})

    def access(self, member: Member) -> str:
        name = self.names.name_of(member.holder)
        is_hidden = not name or name.is_private()
        # Its argument is whatever the class itself has pickled.
        if member.attribute == "__setstate__":
            return "private"
        # A public function may hand out an object of a private class.
        is_on_object = member.form in ("method", "get", "set")
        if is_private(member.attribute) or (is_hidden and not is_on_object):
            # A test that calls it takes it for a unit with a contract.
            return "inner" if member.qualified in self.direct else "private"
        is_operator = is_on_object and member.attribute.endswith("__")
        is_exported = is_operator or id(member.holder) in self.names.exported
        return "public" if is_exported or member.qualified in self.direct else "inner"

    def on_test(self, name: str | None) -> None:
        with suppress(Exception):
            self.stop()
        if name in self.request["tests"]:
            self.left = MOST_IN_A_TEST
            self.counts.clear()
            self.writer.set_fields.clear()
            if len(self.writer.recipes) + len(self.writer.constructed) > MOST_REMEMBERED // 2:
                self.writer = terms.TermWriter(self.names)
            self.start()

    def start(self) -> None:
        threading.setprofile(self.on_event)
        sys.setprofile(self.on_event)

    def stop(self) -> None:
        if sys.getprofile() != self.on_event:
            return
        threading.setprofile(None)
        sys.setprofile(None)
        self.stack.clear()
        self.suspended.clear()
        self.names.refresh()
        if len(self.names.members) > self.members_read:
            self.members_read = len(self.names.members)
            self.read_unrun_code()
            for library in self.writer.library_signatures():
                write({"function": library})

    def read_unrun_code(self) -> None:
        """A function that no test calls may still lead to the change."""
        members = list(self.names.members.values())
        codes = [(own, own.function.__code__) for own in members]
        places = [
            (own, self.names.qualifier(code.co_filename), code.co_name) for own, code in codes
        ]
        changed = [own for own, *place in places if tuple(place) in self.targets]
        names = {own.attribute for own in changed if not own.attribute.endswith("__")}
        callers = [own for own, code in codes if not names.isdisjoint(code.co_names)]
        classes = {id(own.holder) for own in changed if own.form != "function"}
        siblings = [own for own in members if id(own.holder) in classes]
        for member in [*changed, *callers[:MOST_UNRUN]]:
            for term in documented.examples_of(member, self.writer):
                write({"call": {"call": term, "reaches_change": True}})
        self.describe([*changed, *callers[:MOST_UNRUN], *siblings, *self.writer.used.values()])


def signature(member: Member, access: str, writer: terms.TermWriter) -> dict[str, object]:
    def described(own: inspect.Parameter) -> dict[str, object]:
        is_optional = own.default is not own.empty
        hint = "" if own.annotation is own.empty else str(own.annotation)
        return {
            "name": own.name,
            "by_name": own.kind is own.KEYWORD_ONLY or is_optional,
            "is_optional": is_optional,
            "default": writer.default(own.default) if is_optional else None,
            "types": re.findall(r"\w+", hint) or documented.types_by_use(member, own.name),
        }

    parameters = terms.parameters_of(member)[member.form not in ("function", "static") :]
    is_on_object = member.form in ("method", "get", "set")
    form = member.form if member.form in ("get", "set") else "call"
    name = "" if member.form in ("function", "constructor") else member.attribute
    return {
        "step": terms.step(form, name, [], member.qualified),
        "on": None if is_on_object else writer.default(member.holder),
        "access": access,
        "parameters": [described(own) for own in parameters if own.kind not in terms.VARIADIC],
    }


written: set[str] = set()


def write(record: dict[str, object]) -> None:
    lines = [] if written else [json.dumps({"launch": [sys.executable, *filter(None, sys.path)]})]
    if (line := json.dumps(record)) not in written:
        written.add(line)
        with open(f"{FOLDER}/{os.getpid()}.jsonl", "a", encoding="ascii") as file:
            file.writelines(f"{own}\n" for own in [*lines, line])


def install() -> None:
    import atexit

    with open(f"{FOLDER}/request.json", encoding="utf-8") as file:
        request = json.load(file)
    carver = Carver(request, PublicNames(request["files"]))
    if request["tests"] is None:
        atexit.register(carver.stop)
        carver.start()
    else:
        request["tests"] = set(request["tests"])
        session.TESTS.watchers.append(carver.on_test)
