def seal():
    return 2
