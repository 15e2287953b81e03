def test_answer(answer):
    assert answer == 42
