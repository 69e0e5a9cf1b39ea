"""The value of a `players` key."""

import re

from kotsim import limits
from kotsim.study.values import Value, Whole


class TableSizes(Value):
    _size = Whole(limits.MIN_PLAYERS, limits.MAX_PLAYERS)

    @property
    def allowed(self) -> str:
        return f"{self._size.allowed}, a list such as 2,4 or a range such as 2-6"

    def read(self, value: object) -> tuple[int, ...]:
        items = value.split(",") if isinstance(value, str) else value if isinstance(value, list) else [value]
        try:
            spans = [self._span(item) for item in items]
        except ValueError:
            raise self.wrong(value) from None
        if not spans or not all(spans):
            raise self.wrong(value)
        return tuple(sorted({size for span in spans for size in span}))

    def _span(self, item: object) -> range:
        ends = re.fullmatch(r"(.+)-(.+)", item) if isinstance(item, str) else None
        first, last = ends.groups() if ends else (item, item)
        return range(self._size.read(first), self._size.read(last) + 1)
