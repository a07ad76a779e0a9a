"""Where arrays lie, and how they reach the compiled part and come back."""

import sys
import threading
from collections.abc import Sequence
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import DTypeLike

from . import _core

Array = Any
"""What NumPy takes as an array, or a tensor on a CUDA card that has `__dlpack__`."""
Backend = Literal["auto", "cuda", "cpu"]
Projection = Literal["sphere", "cylinder", "plane"]

_DLPACK_CUDA = 2
_DEFAULT_STREAM = 1


def cuda_available() -> bool:
    """Whether this build has CUDA, and finds a card that it can use."""
    return _core.probe_cuda()[0]


def index_in(choices: Any, name: str, value: str) -> int:
    """Of a word among those of a `Literal`."""
    words = get_args(choices)
    if value not in words:
        raise ValueError(f"{name} must be one of {', '.join(words)}, and is {value!r}")
    return words.index(value)


def card_of(array: Array) -> int | None:
    kind, number = array.__dlpack_device__() if hasattr(array, "__dlpack_device__") else (None, 0)
    return int(number) if kind == _DLPACK_CUDA else None


def choose_card(backend: Backend, arrays: Sequence[Array], prefer_cuda: bool) -> int | None:
    """That of the arrays, if they are on one."""
    index_in(Backend, "backend", backend)
    cards = {card for card in map(card_of, arrays) if card is not None}
    if len(cards) > 1 or (cards and backend == "cpu"):
        raise ValueError("arrays on a card need the CUDA back end, and must all be on the same card")
    if cards:
        return cards.pop()
    return 0 if backend == "cuda" or (backend == "auto" and prefer_cuda and cuda_available()) else None


def lend(array: Array, dtype: DTypeLike | None = None) -> object:
    """A tensor on a card goes as it is, after the work that its stream has queued. Any other gets that `dtype`."""
    if card_of(array) is not None:
        return array.__dlpack__(stream=_DEFAULT_STREAM)
    return np.asarray(array) if dtype is None else np.ascontiguousarray(array, dtype)


def shape_of(array: Array) -> tuple[int, ...]:
    return tuple(array.shape if hasattr(array, "shape") else np.shape(array))


class Call:
    """One call of a kernel. Its results lie where its inputs do, and are of their library."""

    _threads = threading.local()

    def __init__(self, backend: Backend, *inputs: Array, prefer_cuda: bool = False) -> None:
        card = choose_card(backend, inputs, prefer_cuda)
        known = vars(self._threads).setdefault("kernels", {})
        if card not in known:
            known[card] = _core.Kernels(card)
        self.kernels: _core.Kernels = known[card]
        self._like = next((array for array in inputs if card_of(array) is not None), None)

    def empty(self, shape: Sequence[int], dtype: DTypeLike) -> object:
        card, kind = card_of(self._like), np.dtype(dtype)
        if card is None or min(shape) < 0:
            return np.empty(shape, kind)
        return _core.empty_on_card(card, shape, kind.kind, kind.itemsize)

    def result(self, filled: object) -> Array:
        if self._like is None:
            return filled
        if hasattr(self._like, "__array_namespace__"):
            return self._like.__array_namespace__().from_dlpack(filled)
        libraries = (sys.modules[kind.__module__.partition(".")[0]] for kind in type(self._like).__mro__)
        return next(library for library in libraries if hasattr(library, "from_dlpack")).from_dlpack(filled)
