"""Checking an array's shape as a record is made."""

import numpy as np

from ballmark.errors import InputError


def check_shape(name: str, array: np.ndarray, shape: tuple[int, ...]) -> None:
    if array.shape != shape:
        raise InputError(f"{name} has shape {array.shape}, not {shape}. See docs/python.md.")
