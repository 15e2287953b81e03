print("this is printed once")
raise ImportError("a dependency is missing")
