"""Halves a number, wrongly when it is odd."""


def half(number):
    return number // 2
