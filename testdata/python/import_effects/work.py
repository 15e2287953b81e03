def measure(word):
    size = 0
    for _ in word:
        size += 1
    return size


WARM = measure("during the import")
