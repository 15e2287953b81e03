import stack

attempts = []


def test_passes_later():
    attempts.append(stack.double(len(attempts)))
    print("attempt", len(attempts))
    assert len(attempts) == 3
