"""What a program can read of its own code."""

import copy
import dis
import inspect
import marshal
import sys
import traceback
import types


def outer(limit, *, step=2):
    def inner(n):
        return n < limit

    pair = (lambda: step + 1, lambda: step - 1)
    return inner, pair, sys._getframe().f_code


def fails(a, b):
    return [a + 1, a / b]


@types.coroutine
def replaced_by_the_library():
    yield 1


def looks_at_its_caller():
    frame = sys._getframe(1)
    offset = frame.f_lasti
    while dis.opname[frame.f_code.co_code[offset]] == "CACHE":
        offset -= 2
    return "CALL" in dis.opname[frame.f_code.co_code[offset]]


def described(code):
    listing = [(it.opname, it.arg, it.starts_line) for it in dis.get_instructions(code)]
    constants = [described(it) if inspect.iscode(it) else it for it in code.co_consts]
    return listing, constants, code.co_names, code.co_stacksize, code.co_varnames


def saves_itself():
    return marshal.loads(marshal.dumps({"code": [saves_itself.__code__]}))["code"][0]


code = outer.__code__
inner, pair, running = outer(3)
print(described(code), [described(each.__code__) for each in pair])
print(running is code, any(it is inner.__code__ for it in code.co_consts), looks_at_its_caller())
with open(__file__) as file:
    again = next(filter(inspect.iscode, compile(file.read(), __file__, "exec").co_consts))
print(again == code, hash(again) == hash(code), code != fails.__code__)
print(described(saves_itself()), copy.deepcopy(code) is code, list(replaced_by_the_library()))
renamed = types.FunctionType(code.replace(co_name="other"), globals())
print(renamed(1, step=5)[1][0](), renamed.__name__)
changed = tuple(10 if it == 1 else it for it in fails.__code__.co_consts)
print(described(fails.__code__.replace(co_consts=changed)))
try:
    marshal.dumps([code, object()])
except ValueError as error:
    print(error)
try:
    fails(1, 0)
except ZeroDivisionError:
    traceback.print_exc()
print(exec, exec.__self__, eval("1 + 1"), exec(compile("print(2)", __file__, "exec")))
events = []
sys.settrace(lambda frame, event, _: events.append(frame.f_code.co_name))
exec(compile("marshal.dumps(code), code.co_code", __file__, "exec"))
sys.settrace(None)
print(events)
print("done")
