"""A long list, one page at a time. Pure."""

from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Paged(Generic[T]):
    rows: list[T]
    number: int
    last: int
    total: int


def paged(rows: list[T], asked: str, size: int) -> Paged[T]:
    """What is no number gives the first page, and a number past the end gives the last."""
    last = max(len(rows) - 1, 0) // size + 1
    number = min(max(int(asked[:9]), 1), last) if asked.isdecimal() else 1
    return Paged(rows[(number - 1) * size : number * size], number, last, len(rows))
