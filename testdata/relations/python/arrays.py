"""Each function's comment says what its parameters are first taken for, with NumPy."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def mean(a):  # takes: sequence
    return np.mean(a)


def det(a):  # takes: matrix
    return np.linalg.det(a)


def gram(a):  # takes: matrix
    return a.T @ a


def transform(a, v):  # takes: matrix, sequence
    return a @ v


def solve(a, b):  # takes: matrix, sequence
    return np.linalg.solve(a, b)


def columns(a):  # takes: matrix
    return a.shape[1]


def first_column(a):  # takes: matrix
    return a[:, 0]


def column_means(a):  # takes: matrix
    return a.mean(axis=0)


def squared_error(a, b):  # takes: sequence, sequence
    difference = a - b
    return np.sum(difference**2)


def softmax(x, alpha):  # takes: sequence, number
    powers = np.exp(alpha * x)
    return powers / powers.sum()


def identity(k):  # takes: integer
    return np.eye(k)


def norm(a: NDArray[np.float64]):  # takes: sequence
    return np.linalg.norm(a)


def trace(a: np.ndarray):  # takes: matrix
    return np.trace(a)


def clipped(a: ArrayLike, limit: float):  # takes: sequence, number
    return np.clip(a, -limit, limit)
