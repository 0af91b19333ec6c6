"""Puts what nrun has drawn into a script's attachments.

nrun draws on blank targets of 32-bit channels, so the depth test and the change of
format happen here, once for each draw. Most rows repeat, and are worked out once.
"""

import operator
from array import array
from collections.abc import Callable
from functools import lru_cache

from commands import Box, Pipeline
from layouts import Layout, convert, vulkan_format
from suite import BLANK_WORD

BLANK_PIXEL = BLANK_WORD.to_bytes(4, "little") * 4
PIXELS = vulkan_format("R32G32B32A32_UINT")
DEPTHS = vulkan_format("D32_SFLOAT")
DEPTH_TESTS: dict[str, Callable[[float, float], bool]] = {
    "never": lambda new, old: False,
    "less": operator.lt,
    "equal": operator.eq,
    "less_or_equal": operator.le,
    "greater": operator.gt,
    "not_equal": operator.ne,
    "greater_or_equal": operator.ge,
    "always": lambda new, old: True,
}

Mask = tuple[bool, ...]  # Which pixels of a row are written.


@lru_cache
def drawn_pixels(row: bytes) -> Mask:
    return tuple(pixel != BLANK_PIXEL for pixel in PIXELS.split(row))


@lru_cache
def passing_pixels(row: bytes, old: bytes, layout: Layout, drawn: Mask, test: str) -> Mask:
    new = convert(row, DEPTHS, layout)
    depths = (array("f", convert(each, layout, DEPTHS)) for each in (new, old))
    return tuple(map(operator.and_, drawn, map(DEPTH_TESTS[test], *depths)))


@lru_cache
def overlay(row: bytes, source: Layout, old: bytes, layout: Layout, mask: Mask) -> bytes:
    texels = zip(layout.split(old), layout.split(convert(row, source, layout)), mask, strict=False)
    return b"".join(new if is_written else before for before, new, is_written in texels)


class Viewport:
    def __init__(self, pipeline: Pipeline) -> None:
        self.width, height = pipeline.size
        self.box = pipeline.viewport or Box(0, 0, self.width, height)
        self.rows = range(min(self.box.height, height - self.box.y))

    def _drawn(self, picture: bytes, y: int) -> bytes:
        size = len(picture) // self.box.height
        return picture[y * size : (y + 1) * size]

    def _place(self, layout: Layout, y: int) -> slice:
        start = (self.box.y + y) * self.width
        right = min(self.box.x + self.box.width, self.width)
        return slice((start + self.box.x) * layout.stride, (start + right) * layout.stride)

    def coverage(self, picture: bytes) -> list[Mask]:
        return [drawn_pixels(self._drawn(picture, y)) for y in self.rows]

    def test_depths(
        self, depths: bytes, old: bytes, layout: Layout, masks: list[Mask], test: str
    ) -> list[Mask]:
        return [
            passing_pixels(self._drawn(depths, y), old[self._place(layout, y)], layout, mask, test)
            for y, mask in enumerate(masks)
        ]

    def write(
        self, picture: bytes, source: Layout, old: bytes, layout: Layout, masks: list[Mask]
    ) -> bytes:
        result = bytearray(old)
        for y, mask in enumerate(masks):
            place = self._place(layout, y)
            result[place] = overlay(self._drawn(picture, y), source, old[place], layout, mask)
        return bytes(result)
