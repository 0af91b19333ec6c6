"""Follows the commands of a test, and collects its draws and probes."""

import array
import re
import struct
from dataclasses import dataclass, field

from shader_test import ShaderTest
from suite import LeftOut

WINDOW = 250
# Piglit's default for a framebuffer of eight bits a channel.
TOLERANCE = 3 / 256
IDENTITY = [float(row == column) for column in range(4) for row in range(4)]

# OpenGL's modes that are lists of separate primitives, by nrun's names.
LISTS = {
    "GL_POINTS": "points",
    "GL_LINES": "lines",
    "GL_LINES_ADJACENCY": "lines_adjacency",
    "GL_TRIANGLES": "triangles",
    "GL_TRIANGLES_ADJACENCY": "triangles_adjacency",
    "GL_PATCHES": "patches",
}


@dataclass(frozen=True)
class Box:
    x: int
    y: int
    width: int
    height: int


@dataclass
class Attribute:
    format: str  # Of one component: "32f", "32i" or "32ui".
    elements: list[list[float]]


@dataclass
class Launch:
    """A draw, or a dispatch if it has `groups`."""

    uniforms: dict[str, list[str]]
    groups: list[int] = field(default_factory=list)
    topology: str = "triangles"
    patch_size: int = 3
    instances: int = 1
    attributes: dict[str, Attribute] = field(default_factory=dict)
    vertices: int = 0


@dataclass
class PixelProbe:
    box: Box
    expected: list[float]
    tolerance: list[float]
    background: list[float]
    launches: range  # Those since the last clear.


@dataclass
class WordProbe:
    buffer: str  # "counters", or the binding of a storage buffer.
    offset: int
    expected: int


def number(text: str) -> float:
    return int(text, 16) if "x" in text.lower() else float(re.sub(r"(?<=[\d.])[fF]$", "", text))


def numbers(text: str) -> list[float]:
    return [number(word) for word in re.findall(r"[^\s,();]+", text)]


def pack(code: str, text: str) -> bytes:
    """A float may be given by its bits."""
    if code == "f" and "x" not in text.lower():
        return array.array("f", [number(text)]).tobytes()
    digits = re.match(r"[-+]?(0x[0-9a-f]+|\d+)", text.lower())
    value = int(digits[0], 16 if "x" in digits[0] else 10) if digits else 0
    size = struct.calcsize(code)
    return (value % (1 << 8 * size)).to_bytes(size, "little")


def orthographic(left: float, right: float, bottom: float, top: float) -> list[float]:
    width, height = right - left, top - bottom
    move = [-(right + left) / width, -(top + bottom) / height]
    return [2 / width, 0, 0, 0, 0, 2 / height, 0, 0, 0, 0, -1, 0, *move, 0, 1]


class Script:
    def __init__(self, test: ShaderTest) -> None:
        self.test = test
        self.launches: list[Launch] = []
        self.pixel_probes: list[PixelProbe] = []
        self.word_probes: list[WordProbe] = []
        self.buffers: dict[str, bytearray] = {}
        self.image: Box | None = None  # That a compute shader writes.
        self._uniforms = {"piglit_projection": list(map(str, IDENTITY))}
        self._clear_color = self._background = [0.0] * 4
        self._cleared_at = 0
        self._tolerance = [TOLERANCE] * 4
        self._patch_size = 3
        for command in test.commands:
            self._follow(command.rstrip(";"))
        if self.buffers and len(self.launches) > 1:
            raise LeftOut("buffers that are kept between draws")

    def _follow(self, command: str) -> None:
        handlers = {
            r"uniform \w+\s+(\S+)\s+(.*)": self._set_uniform,
            r"clear color (.*)": self._set_clear_color,
            r"clear": self._clear,
            r"tolerance (.*)": self._set_tolerance,
            r"ortho(.*)": self._set_projection,
            r"patch parameter vertices (\d+)": self._set_patch_size,
            r"draw rect( ortho)?( patch)? ([-\d].*)": self._draw_rectangle,
            r"draw arrays( instanced)? (\w+) (.*)": self._draw_arrays,
            r"compute ([\d ]+)": self._dispatch,
            r"texture rgbw 0 \((.*)\) GL_RGBA8": self._make_image,
            r"ssbo (\d+) (\d+)": self._make_buffer,
            r"atomic (counters) (\d+)": self._make_buffer,
            r"ssbo (\d+) subdata (\w+)\s+(\d+)\s+(\S+)": self._fill_buffer,
            r"probe ssbo u?int (\d+)\s+(\d+) == (\S+)": self._probe_word,
            r"probe atomic (counter) (\d+) == (\S+)": self._probe_word,
            r"(relative )?probe (all |rect )?(rgba?) (.*)": self._probe_pixels,
        }
        for pattern, handler in handlers.items():
            if match := re.fullmatch(pattern, command):
                handler(*match.groups())  # type: ignore[operator]
                return
        harmless = r"link success|memory barrier|verify |image texture 0|fb tex 2d 0"
        if not re.match(harmless, command):
            raise LeftOut(f"the command '{command.split()[0]}'")

    def _set_uniform(self, name: str, values: str) -> None:
        self._uniforms[name] = values.replace(",", " ").split()

    def _set_clear_color(self, values: str) -> None:
        self._clear_color = numbers(values)

    def _clear(self) -> None:
        self._background, self._cleared_at = self._clear_color, len(self.launches)

    def _set_tolerance(self, values: str) -> None:
        self._tolerance = (numbers(values) * 4)[:4]

    def _set_projection(self, values: str) -> None:
        matrix = orthographic(*(numbers(values) or [0, WINDOW, 0, WINDOW]))
        self._uniforms["piglit_projection"] = list(map(str, matrix))

    def _set_patch_size(self, size: str) -> None:
        self._patch_size = int(size)

    def _draw(self, mode: str, order: list[int], data: dict[str, Attribute]) -> Launch:
        """`order` has the vertices, which become a list of separate primitives."""
        if mode == "GL_TRIANGLE_STRIP":
            corners = [(n + n % 2, n + 1 - n % 2, n + 2) for n in range(len(order) - 2)]
        elif mode == "GL_TRIANGLE_FAN":
            corners = [(0, n + 1, n + 2) for n in range(len(order) - 2)]
        elif mode in LISTS:
            corners = []
        else:
            raise LeftOut("a kind of primitive that nrun does not draw")
        listed = [order[n] for corner in corners for n in corner] or order
        topology = LISTS.get(mode, "triangles")
        # The last vertex provokes in OpenGL, and the first in Vulkan.
        provokes = self.test.mentions(r"\bflat\b") and "geom" not in self.test.sources
        if provokes and topology == "triangles" and len(listed) % 3 == 0:
            listed = [listed[n - n % 3 + (n + 2) % 3] for n in range(len(listed))]
        if self.test.mentions("gl_VertexID") and listed != list(range(len(listed))):
            raise LeftOut("vertex numbers in a draw that is reordered")
        launch = Launch(dict(self._uniforms), [], topology, self._patch_size)
        launch.vertices = len(listed)
        for name, column in data.items():
            launch.attributes[name] = Attribute(column.format, [column.elements[n] for n in listed])
        self.launches.append(launch)
        return launch

    def _draw_rectangle(self, in_pixels: str, patch: str, values: str) -> None:
        x, y, width, height = numbers(values)[:4]
        corners = [[x + i * width, y + j * height] for j in (0, 1) for i in (0, 1)]
        if in_pixels:
            corners = [[2 * value / WINDOW - 1 for value in c] for c in corners]
        data = {"piglit_vertex": Attribute("32f", corners)}
        mode = "GL_PATCHES" if patch else "GL_TRIANGLE_STRIP"
        self._draw(mode, [0, 1, 2, 3], data).patch_size = 4

    def _draw_arrays(self, instanced: str, mode: str, values: str) -> None:
        first, count, *instances = map(int, numbers(values))
        head, *rows = self.test.vertex_data or [[]]
        formats = {"float": "32f", "int": "32i", "uint": "32ui"}
        data, start = {}, 0
        for column in head:
            name, kind, *sizes = column.split("/")
            if kind not in formats or len(sizes) != 1 or not sizes[0].isdigit():
                raise LeftOut("a format of vertex data")
            end = start + int(sizes[0])
            elements = [list(map(number, row[start:end])) for row in rows]
            data[name], start = Attribute(formats[kind], elements), end
        launch = self._draw(mode, list(range(first, first + count)), data)
        launch.instances = instances[0] if instanced else 1

    def _dispatch(self, values: str) -> None:
        self.launches.append(Launch(dict(self._uniforms), list(map(int, values.split()))))

    def _make_image(self, size: str) -> None:
        if "comp" not in self.test.sources:
            raise LeftOut("the command 'texture'")
        self.image = Box(0, 0, *map(int, numbers(size)))

    def _make_buffer(self, buffer: str, size: str) -> None:
        self.buffers[buffer] = bytearray(int(size) * (4 if buffer == "counters" else 1))

    def _fill_buffer(self, buffer: str, kind: str, offset: str, value: str) -> None:
        data = pack("f" if kind == "float" else "I", value)
        self.buffers[buffer][int(offset) : int(offset) + 4] = data

    def _probe_word(self, buffer: str, place: str, value: str) -> None:
        if not self.launches:
            return
        where = ("counters", 4 * int(place)) if buffer == "counter" else None
        expected = int.from_bytes(pack("I", value), "little")
        self.word_probes.append(WordProbe(*(where or (buffer, int(place))), expected))

    def _probe_pixels(self, relative: str, shape: str, channels: str, text: str) -> None:
        values = numbers(text)
        window = self.image or Box(0, 0, WINDOW, WINDOW)
        size = {"all ": 0, "rect ": 4}.get(shape, 2)
        scales = [window.width, window.height] * 2 if relative else [1] * 4
        place = [int(v * s) for v, s in zip(values[:size], scales, strict=False)]
        if size == 2:
            place = [min(place[0], window.width - 1), min(place[1], window.height - 1)]
        self.pixel_probes.append(
            PixelProbe(
                Box(*[*place, 1, 1][:4]) if place else window,
                values[size : size + len(channels)],
                self._tolerance,
                self._background,
                range(self._cleared_at, len(self.launches)),
            )
        )
