import marshal
import pickle
import types

for library in ("cloudpickle", "dill"):
    with open(library + ".saved", "rb") as file:
        scaled, box, _ = pickle.load(file)
    print(scaled(2), box.size())
with open("marshal.saved", "rb") as file:
    print(types.FunctionType(marshal.load(file), globals())(2))
with open("save.pyc", "rb") as file:
    exec(marshal.loads(file.read()[16:]), names := {"__name__": "saved"})
print(names["scaled"](2))
