"""Where the cells of a NumPy array lie, counted in elements as a worksheet does."""

import numpy as np


def storage_of(array):
    """Returns the array that owns the memory."""
    while getattr(array, "base", None) is not None:
        array = array.base
    return array


def offset_of(array):
    first, start = (each.__array_interface__["data"][0] for each in (array, storage_of(array)))
    return (first - start) // array.itemsize


def strides_of(array):
    return [stride // array.itemsize for stride in array.strides]


def address_of(array, coordinate):
    return offset_of(array) + sum(index * stride for index, stride in zip(coordinate, strides_of(array), strict=True))


def overlaps_itself(array):
    """Whether two cells have one address."""
    addresses = np.asarray(address_of(array, np.indices(array.shape, sparse=True)))
    return np.unique(addresses).size < array.size
