def compute():
    return 42
