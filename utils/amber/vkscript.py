"""Reads VkScript."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import commands
from commands import Attribute, Box, Buffer, Command, Pipeline, Shader, View
from layouts import STD140_ALIGNMENT, Layout, number, shader_type, vulkan_format
from primitives import draw_rectangle, to_clip_space
from suite import LeftOut

LANGUAGES = {"": "GLSL", "passthrough": "GLSL", "spirv": "SPIRV-ASM", "spirv hex": "SPIRV-HEX"}
BYTE = vulkan_format("R8_UINT")


def read_type(name: str, least_alignment: int = 1) -> Layout:
    """From a name such as float, uint16_t, i8vec2 or dmat2x3."""
    if not (parts := re.fullmatch(r"([a-z]*?)(\d*)(?:_t|vec(\d)|mat(\d)(?:x(\d))?)?", name)):
        raise ValueError(f"unknown type {name}")
    scalar, width, length, columns, rows = parts.groups()
    kind = {"i": "SINT", "u": "UINT"}.get(scalar[:1], "SFLOAT")
    bits = int(width or (64 if scalar.startswith("d") else 32))
    shape = int(length or rows or columns or 1), int(columns or 1)
    return shader_type(kind, bits, *shape, least_alignment)


def numbers(words: list[str]) -> list[float]:
    return list(map(number, words))


def write(buffer: Buffer, offset: int, data: bytes) -> commands.Write:
    """From the start, a buffer is large enough for all that is ever written to it."""
    buffer.data = buffer.data.ljust(offset + len(data), b"\0")
    return commands.Write(buffer, offset, data)


class Parser:
    def __init__(self) -> None:
        self.frame = Buffer("framebuffer", vulkan_format(commands.DEFAULT_FORMAT))
        self.push_constants = Buffer("push constants", BYTE)
        self.state = Pipeline(colors={0: View(self.frame)}, push_constants=self.push_constants)
        self.clear = commands.Clear(self.state, [0, 0, 0, 0], 1)
        self.tolerances: list[str] = []
        self.settings: dict[str, str] = {}

    def section(self, title: str, text: str, line: int) -> Iterator[Command]:
        if shader := re.fullmatch(r"(.*) shader ?(.*)", title):
            stage = commands.STAGES[shader[1].replace(" ", "_")]
            source = commands.PASSTHROUGH if shader[2] == "passthrough" else text
            self.state.shaders[stage] = Shader(stage, LANGUAGES[shader[2]], source)
            return
        rows: dict[int, list[str]] = {}
        for row in re.split(r"(?<!\\)\n", re.sub("#.*", "", text)):
            if words := re.sub(r"[(),\\]", " ", row).split():
                rows[line] = words
            line += 1 + row.count("\n")
        if title == "require":
            self._require(list(rows.values()))
        elif title == "vertex data":
            self._vertex_data(*rows.values())
        elif title == "indices":
            layout = read_type("uint")
            indices = [number(word) for words in rows.values() for word in words]
            self.state.indices = Buffer(title, layout, layout.pack(indices))
        elif title == "test":
            self.frame.extent = self.state.size
            if self.state.depth:
                self.state.depth.extent = self.state.size
            for line, words in rows.items():
                yield from self._command(line, words)

    def _require(self, rows: list[list[str]]) -> None:
        for words in rows:
            match words:
                case ["framebuffer", name]:
                    self.frame.layout = vulkan_format(name)
                case ["depthstencil", name]:
                    self.state.depth = Buffer("depth", vulkan_format(name))
                case ["fbsize", width, height]:
                    self.state.size = int(width), int(height)

    def _vertex_data(self, header: list[str], *rows: list[str]) -> None:
        start = 0
        for column in header:
            location, _, name = column.partition("/")
            layout = vulkan_format(name)
            end = start + len(layout.given)
            buffer = Buffer(
                column, layout, b"".join(layout.pack(numbers(r[start:end])) for r in rows)
            )
            self.state.attributes[int(location)] = Attribute(buffer, layout, 0, layout.stride)
            start = end

    def _block(self, binding: str) -> Buffer:
        where = binding.replace(":", ".") if ":" in binding else f"0.{binding}"
        return self.state.blocks.setdefault(where, View(Buffer(where, BYTE))).buffer

    def _pipeline(self, computes: bool) -> Pipeline:
        shaders = {s: each for s, each in self.state.shaders.items() if (s == "comp") == computes}
        pipeline = replace(self.state, shaders=shaders)
        if self.settings.get("depthTestEnable") == "true":
            comparison = self.settings.get("depthCompareOp", "less")
            pipeline.depth_test = comparison.removeprefix("VK_COMPARE_OP_").lower()
            pipeline.writes_depth = self.settings.get("depthWriteEnable") == "true"
        return pipeline

    def _command(self, line: int, words: list[str]) -> Iterator[Command]:
        match words:
            case ["ssbo", binding, "subdata", kind, offset, *values]:
                data = read_type(kind).pack(numbers(values))
                yield write(self._block(binding), int(offset), data)
            case ["ssbo", binding, size]:
                # The size counts elements of a type that only later commands name.
                yield write(self._block(binding), int(size) * read_type("vec4").size, b"")
            case ["uniform", "ubo", binding, kind, offset, *values]:
                data = read_type(kind, STD140_ALIGNMENT).pack(numbers(values))
                yield write(self._block(binding), int(offset), data)
            case ["uniform", kind, offset, *values]:
                data = read_type(kind).pack(numbers(values))
                yield write(self.push_constants, int(offset), data)
            case [name, "entrypoint", entry]:
                stage = commands.STAGES[name]
                self.state.shaders[stage] = replace(self.state.shaders[stage], entry=entry)
            case ["compute", *groups]:
                yield commands.Dispatch(self._pipeline(computes=True), list(map(int, groups)))
            case ["draw", *_]:
                yield self._draw(words)
            case ["patch", "parameter", "vertices", count]:
                self.state.patch_size = int(count)
            case ["clear", "color", *color]:
                self.clear.color = numbers(color)
            case ["clear", "depth", depth]:
                self.clear.depth = number(depth)
            case ["clear"]:
                yield replace(self.clear)
            case ["tolerance", *tolerances]:
                self.tolerances = tolerances
            case ["probe", "ssbo", kind, binding, offset, comparison, *values]:
                place = self._block(binding), read_type(kind), int(offset)
                yield commands.ExpectValues(
                    line, *place, comparison, numbers(values), self.tolerances
                )
            case ["probe", *_] | ["relative", "probe", *_]:
                yield self._probe(line, words)
            case ["depthTestEnable" | "depthWriteEnable" | "depthCompareOp" as name, value]:
                self.settings[name] = value
            case _:
                raise LeftOut(f"the command {words[0]}")

    def _draw(self, words: list[str]) -> commands.Draw:
        pipeline = self._pipeline(computes=False)
        values = numbers([word for word in words if not word[0].isalpha()])
        if "rect" in words:
            area = to_clip_space(pipeline, values) if "ortho" in words else values
            if "patch" in words:
                return draw_rectangle(replace(pipeline, patch_size=4), area, "PATCH_LIST")
            return draw_rectangle(pipeline, area, "TRIANGLE_STRIP")
        first, count, instances = map(int, [*values, 1][:3])
        topology = next(word for word in words if word.isupper())
        vertices = range(first, first + count)
        return commands.Draw(
            pipeline, topology, pipeline.attributes, vertices, range(instances), "indexed" in words
        )

    def _probe(self, line: int, words: list[str]) -> commands.ExpectColor:
        values = numbers([word for word in words if not word[0].isalpha()])
        channels = 4 if "rgba" in words else 3
        place, color = values[:-channels], values[-channels:]
        if "relative" in words:
            place = [share * side for share, side in zip(place, self.state.size * 2, strict=False)]
        box = Box(*map(int, [*place, 1, 1][:4])) if place else Box(0, 0, *self.state.size)
        return commands.ExpectColor(line, self.frame, box, color, self.tolerances)


def parse(path: Path) -> list[Command]:
    parser = Parser()
    text = path.read_text(errors="replace")
    script: list[Command] = []
    for section in re.finditer(r"(?ms)^\[([a-z ]+)\](.*?)(?=^\[[a-z ]+\]|\Z)", text):
        line = 1 + text.count("\n", 0, section.start())
        script += parser.section(section[1], section[2], line)
    return script
