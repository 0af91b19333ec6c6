"""Turns rectangles, strips, fans and indices into the plain lists that nrun draws."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from commands import Attribute, Buffer, Draw, Pipeline
from layouts import vulkan_format
from suite import LeftOut

LISTS = {
    "POINT_LIST": "points",
    "LINE_LIST": "lines",
    "LINE_LIST_WITH_ADJACENCY": "lines_adjacency",
    "TRIANGLE_LIST": "triangles",
    "TRIANGLE_LIST_WITH_ADJACENCY": "triangles_adjacency",
    "PATCH_LIST": "patches",
}


def as_list(topology: str, vertices: Sequence[int]) -> tuple[str, list[int]]:
    """Each primitive keeps its winding and its provoking vertex."""
    count = len(vertices)
    match topology:
        case "LINE_STRIP":
            kind, order = "lines", [[i, i + 1] for i in range(count - 1)]
        case "LINE_STRIP_WITH_ADJACENCY":
            kind, order = "lines_adjacency", [[i, i + 1, i + 2, i + 3] for i in range(count - 3)]
        case "TRIANGLE_STRIP":
            kind, order = "triangles", [[i, i + 1 + i % 2, i + 2 - i % 2] for i in range(count - 2)]
        case "TRIANGLE_FAN":
            kind, order = "triangles", [[i + 1, i + 2, 0] for i in range(count - 2)]
        case "TRIANGLE_STRIP_WITH_ADJACENCY":
            raise LeftOut("triangle strips with adjacency")
        case _:
            return LISTS[topology], list(vertices)
    return kind, [vertices[index] for primitive in order for index in primitive]


def with_own_indices(draw: Draw) -> list[Draw]:
    """Lists in which each vertex keeps its index. Every other triangle of a strip turns over."""
    if draw.is_indexed or draw.topology not in (*LISTS, "TRIANGLE_STRIP"):
        raise LeftOut("gl_VertexIndex in a fan, a line strip or an indexed draw")
    if draw.topology in LISTS:
        return [draw]
    triangles = (range(first, first + 3) for first in draw.vertices[:-2])
    return [replace(draw, topology="TRIANGLE_LIST", vertices=each) for each in triangles]


def to_clip_space(pipeline: Pipeline, pixels: list[float]) -> list[float]:
    x, y, width, height = (2 * n / side for n, side in zip(pixels, pipeline.size * 2, strict=True))
    return [x - 1, y - 1, width, height]


def draw_corners(pipeline: Pipeline, topology: str, corners: list[tuple[float, float]]) -> Draw:
    layout = vulkan_format("R32G32_SFLOAT")
    positions = Buffer("corners", layout, layout.pack([n for corner in corners for n in corner]))
    attribute = Attribute(positions, layout, 0, layout.stride)
    return Draw(pipeline, topology, {0: attribute}, range(len(corners)))


def draw_rectangle(pipeline: Pipeline, area: list[float], topology: str) -> Draw:
    x, y, width, height = area
    corners = list(itertools.product((x, x + width), (y + height, y)))
    return draw_corners(pipeline, topology, corners)


def draw_grid(pipeline: Pipeline, area: list[float], columns: int, rows: int) -> Draw:
    x, y, width, height = area
    corners = [
        (x + width * (column + right) / columns, y + height * (row + down) / rows)
        for row, column in itertools.product(range(rows), range(columns))
        for right, down in ((1, 1), (0, 1), (0, 0), (1, 1), (0, 0), (1, 0))
    ]
    return draw_corners(pipeline, "TRIANGLE_LIST", corners)
