import importlib.util

import builder

spec = importlib.util.spec_from_file_location("letter", "envelope.py")
letter = importlib.util.module_from_spec(spec)
spec.loader.exec_module(letter)
print(builder.build(), letter.seal())
