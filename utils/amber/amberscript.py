"""Reads AmberScript."""

import copy
import itertools
import math
import re
import struct
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import commands
from commands import Attribute, Box, Buffer, Command, Pipeline, Shader, View
from layouts import STD140_ALIGNMENT, Layout, number, shader_type, structure, vulkan_format
from primitives import draw_grid, draw_rectangle, to_clip_space
from suite import Json, LeftOut

KINDS = {"int": "SINT", "uint": "UINT", "float": "SFLOAT", "double": "SFLOAT"}
COMPARISONS = {"EQ": "==", "NE": "!=", "LT": "<", "LE": "<=", "GT": ">", "GE": ">="}
# What nrun has no counterpart of, by the word that asks for it.
UNSUPPORTED = {
    "ACCELERATION_STRUCTURE": "ray tracing",
    "BLEND": "blending",
    "STENCIL": "stencil tests",
    "POLYGON_MODE": "polygon modes",
    "MIN_DEPTH": "depth ranges",
    "DepthClampZeroOneFeatures.depthClampZeroOne": "depth ranges",
    "resolve": "multisampled targets",
    "instance": "attributes that advance by instance",
    "clamp_to_border": "border colours",
    "UNNORMALIZED_COORDS": "coordinates in texels",
    "PNG": "PNG files",
    "EQ_HISTOGRAM_EMD_BUFFER": "histograms",
    "HLSL": "HLSL and OpenCL C",
    "OPENCL-C": "HLSL and OpenCL C",
    "VIRTUAL_FILE": "HLSL and OpenCL C",
}


class Words(list[str]):
    def after(self, keyword: str, default: str = "") -> str:
        return self[self.index(keyword) + 1] if keyword in self else default

    def integer(self, keyword: str, default: int = 0) -> int:
        return int(number(self.after(keyword, str(default))))

    def numbers(self, keyword: str) -> list[float]:
        """All that follow the keyword, up to the next name."""
        rest = self[self.index(keyword) + 1 :] if keyword in self else []
        return [number(word) for word in itertools.takewhile(lambda w: not w[0].isalpha(), rest)]

    def integers(self, keyword: str) -> list[int]:
        return list(map(int, self.numbers(keyword)))


def words_of(text: str) -> Words:
    return Words(re.sub("#.*", "", text).split())


class Parser:
    def __init__(self, path: Path) -> None:
        self.directory = path.parent
        self.lines = enumerate(path.read_text(errors="replace").splitlines(), 1)
        self.line = 0
        self.shaders: dict[str, Shader] = {}
        self.structures: dict[str, list[Words]] = {}
        self.buffers: dict[str, Buffer] = {}
        self.samplers: dict[str, Json] = {}
        self.pipelines: dict[str, Pipeline] = {}
        self.clears: dict[str, commands.Clear] = {}

    def statements(self) -> Iterator[Words]:
        """Up to the END of the block that is being read."""
        words = Words()
        for self.line, text in self.lines:  # noqa: B020
            words += words_of(text)
            if words == ["END"]:
                return
            if words[-1:] == ["\\"]:
                words.pop()
            elif words and ("DATA" not in words[:20] or words[-1] == "END"):
                if word := next(filter(UNSUPPORTED.get, words), None):
                    raise LeftOut(UNSUPPORTED[word])
                yield words
                words = Words()

    def block(self) -> Iterator[Command]:
        for words in self.statements():
            match words:
                case ["SHADER", stage, name, language, *_]:
                    self.shaders[name] = self._shader(stage, language, words)
                case ["STRUCT", name, *_]:
                    self.structures[name] = list(self.statements())
                case ["BUFFER" | "IMAGE", name, *_]:
                    self.buffers[name] = self._buffer(name, words)
                case ["SAMPLER", name, *_]:
                    self.samplers[name] = read_sampler(words)
                case ["PIPELINE", _, name]:
                    self._pipeline(name, Pipeline())
                case ["DERIVE_PIPELINE", name, "FROM", parent]:
                    parts = vars(self.pipelines[parent]).items()
                    copies = {k: copy.copy(v) if isinstance(v, dict) else v for k, v in parts}
                    self._pipeline(name, Pipeline(**copies))
                case ["CLEAR_COLOR", name, *color]:
                    self.clears[name].color = [number(channel) / 255 for channel in color]
                case ["CLEAR_DEPTH", name, depth]:
                    self.clears[name].depth = number(depth)
                case ["CLEAR", name]:
                    yield replace(self.clears[name])
                case ["COPY", source, "TO", target]:
                    yield self._copy(self.buffers[source], self.buffers[target])
                case ["RUN", "TIMED_EXECUTION", name, *rest] | ["RUN", name, *rest]:
                    yield read_run(self.pipelines[name], Words(rest))
                case ["EXPECT", name, *rest]:
                    yield self._expectation(self.buffers[name], Words(rest))
                case ["REPEAT", count]:
                    yield from list(self.block()) * int(count)
                case _ if not re.match("DEVICE_|INSTANCE_EXTENSION|SET$", words[0]):
                    raise LeftOut(f"the command {words[0]}")

    def _shader(self, stage: str, language: str, words: Words) -> Shader:
        if stage not in commands.STAGES:
            raise LeftOut("several stages in one module" if stage == "multi" else "ray tracing")
        if language == "PASSTHROUGH":
            language, source = "GLSL", commands.PASSTHROUGH
        elif language == "SPIRV-BIN":
            language = "SPIRV-HEX"
            source = (self.directory / words.after("FILE")).read_bytes().hex()
        elif "FILE" in words:
            source = (self.directory / words.after("FILE")).read_text()
        else:
            texts = (text for _, text in self.lines)
            source = "\n".join(itertools.takewhile(lambda t: t.split()[:1] != ["END"], texts))
        return Shader(commands.STAGES[stage], language, source, words.after("TARGET_ENV"))

    def _type(self, name: str, least_alignment: int) -> Layout:
        if name in self.structures:
            members = [
                (self._type(m[0], least_alignment), m.integer("OFFSET") if "OFFSET" in m else None)
                for m in self.structures[name]
            ]
            return structure(members, least_alignment)
        if name.endswith("[]"):
            return structure([(self._type(name[:-2], least_alignment), 0)], least_alignment)
        pattern = r"(?:(?:vec|mat(\d)x)(\d)<)?(u?int|float|double)(\d*)>?"
        if not (parts := re.fullmatch(pattern, name)):
            return vulkan_format(name)
        columns, rows, scalar, width = parts.groups()
        bits = int(width or (64 if scalar == "double" else 32))
        return shader_type(KINDS[scalar], bits, int(rows or 1), int(columns or 1), least_alignment)

    def _buffer(self, name: str, words: Words) -> Buffer:
        type_name = words.after("DATA_TYPE") or words.after("FORMAT")
        layout = self._type(type_name, STD140_ALIGNMENT if "STD140" in words else 1)
        extent = tuple(words.integer(s) for s in ("WIDTH", "HEIGHT", "DEPTH") if s in words)
        count = words.integer("SIZE", math.prod(extent) if extent else 0)
        samples = words.integer("SAMPLES", 1)
        data = b""
        if "DATA" in words:
            data = layout.pack([number(word) for word in words[words.index("DATA") + 1 : -1]])
        elif "FILL" in words:
            data = layout.pack([number(words.after("FILL"))] * len(layout.given)) * count
        elif "SERIES_FROM" in words:
            first, step = number(words.after("SERIES_FROM")), number(words.after("INC_BY"))
            data = layout.pack([first + index * step for index in range(count)])
        elif "BINARY" in words:
            data = (self.directory / words.after("BINARY")).read_bytes()
        elif "TEXT" in words:
            text = (self.directory / words.after("TEXT")).read_text()
            data = layout.pack([number(word) for word in words_of(text)])
        data = data.ljust(count * layout.stride, b"\0") * samples
        return Buffer(name, layout, data, extent, words.integer("MIP_LEVELS", 1), samples)

    def _pipeline(self, name: str, pipeline: Pipeline) -> None:
        for words in self.statements():
            match words:
                case ["ATTACH", shader, *_]:
                    entry = words.after("ENTRY_POINT", "main")
                    attached = replace(self.shaders[shader], entry=entry)
                    pipeline.shaders[attached.stage] = attached
                    pipeline.constants |= read_constants(words)
                case ["BIND", *_]:
                    self._bind(pipeline, words)
                case ["VERTEX_DATA", buffer, *_]:
                    source = self.buffers[buffer]
                    given = words.after("FORMAT")
                    layout = vulkan_format(given) if given else source.layout
                    place = words.integer("OFFSET"), words.integer("STRIDE", layout.stride)
                    location = words.integer("LOCATION")
                    pipeline.attributes[location] = Attribute(source, layout, *place)
                case ["INDEX_DATA", buffer]:
                    pipeline.indices = self.buffers[buffer]
                case ["FRAMEBUFFER_SIZE", width, height]:
                    pipeline.size = int(width), int(height)
                case ["VIEWPORT", *_]:
                    pipeline.viewport = Box(*words.integers("VIEWPORT"), *words.integers("SIZE"))
                case ["PATCH_CONTROL_POINTS", count]:
                    pipeline.patch_size = int(count)
                case ["DEPTH"]:
                    read_depth_state(pipeline, Words(itertools.chain(*self.statements())))
                case ["SUBGROUP" | "SHADER_OPTIMIZATION", _]:
                    list(self.statements())
                case _:
                    raise LeftOut(f"the command {words[0]}")
        size_attachments(pipeline)
        self.pipelines[name] = pipeline
        self.clears[name] = commands.Clear(pipeline, [0, 0, 0, 0], 1)

    def _bind(self, pipeline: Pipeline, words: Words) -> None:
        role = words.after("AS", "sampler")
        names = itertools.takewhile(lambda word: word not in ("AS", "DESCRIPTOR_SET"), words[2:])
        for index, name in enumerate(names):
            where = f"{words.integer('DESCRIPTOR_SET')}.{words.integer('BINDING')}"
            where += f"[{index}]" if index else ""
            if role == "sampler":
                pipeline.samplers[where] = self.samplers[name]
                continue
            buffer = self.buffers[name]
            levels = View(buffer, words.integer("BASE_MIP_LEVEL"), buffer.levels)
            if role == "color":
                pipeline.colors[words.integer("LOCATION")] = levels
            elif role == "depth_stencil":
                pipeline.depth = buffer
            elif role == "push_constant":
                pipeline.push_constants = buffer
            elif role.removesuffix("_dynamic") in ("uniform", "storage"):
                dynamic, fixed, size = (
                    sum(words.integers(key)[index : index + 1])
                    for key in ("OFFSET", "DESCRIPTOR_OFFSET", "DESCRIPTOR_RANGE")
                )
                start = dynamic + fixed
                pipeline.blocks[where] = View(buffer, start, start + size if size > 0 else None)
            else:
                pipeline.images[where] = replace(levels, is_row=role.endswith("texel_buffer"))
                if role == "combined_image_sampler":
                    pipeline.samplers[where] = self.samplers[words.after("SAMPLER")]

    def _copy(self, source: Buffer, target: Buffer) -> commands.Copy:
        target.extent = source.extent
        return commands.Copy(source, target)

    def _expectation(self, buffer: Buffer, words: Words) -> commands.Expectation:
        if words[0] != "IDX":
            error = None if words[0] == "EQ_BUFFER" else number(words.after("TOLERANCE"))
            return commands.ExpectBuffer(self.line, buffer, self.buffers[words[1]], error)
        rest = words[words.index("TOLERANCE") + 1 :] if "TOLERANCE" in words else []
        tolerances = list(itertools.takewhile(lambda word: word != "EQ", rest))
        if color := words.numbers("EQ_RGBA") or words.numbers("EQ_RGB"):
            box = Box(*words.integers("IDX"), *words.integers("SIZE"))
            color = [channel / 255 for channel in color]
            # Amber reads 1 as the whole range, which any colour is within. One step is meant.
            tolerances = [t if "%" in t else str((float(t) + 0.5) / 255) for t in tolerances]
            return commands.ExpectColor(self.line, buffer, box, color, tolerances)
        keyword = next(word for word in words if word in COMPARISONS)
        values = [number(word) for word in words[words.index(keyword) + 1 :]]
        comparison = "~=" if tolerances else COMPARISONS[keyword]
        return commands.ExpectValues(
            self.line, buffer, buffer.layout, words.integer("IDX"), comparison, values, tolerances
        )


def read_constants(words: Words) -> Iterator[tuple[str, str]]:
    for name, kind, value in re.findall(r"SPECIALIZE (\d+) AS (\w+) (\S+)", " ".join(words)):
        bits = struct.unpack("<I", struct.pack("<f", float(value)))[0] if kind == "float" else value
        yield name, str(bits)


def read_sampler(words: Words) -> Json:
    """nrun has one filter and one way to wrap, for which those used most stand in."""
    sampler = {
        "filter": words.after("MAG_FILTER", "nearest"),
        "level_filter": "nearest",
        "wrap": words.after("ADDRESS_MODE_U", "repeat"),
    }
    if words.after("COMPARE") == "on":
        sampler["compare"] = words.after("COMPARE_OP", "never")
    return sampler


def read_depth_state(pipeline: Pipeline, words: Words) -> None:
    if any(words.numbers("constant") + words.numbers("slope")):
        raise LeftOut("depth bias")
    if words.after("TEST") == "on":
        pipeline.depth_test = words.after("COMPARE_OP", "less_or_equal")
        pipeline.writes_depth = words.after("WRITE") == "on"


def size_attachments(pipeline: Pipeline) -> None:
    for view in [*pipeline.colors.values(), *([View(pipeline.depth)] if pipeline.depth else [])]:
        if view.buffer.samples > 1:
            raise LeftOut("multisampled targets")
        view.buffer.extent = tuple(side << view.start for side in pipeline.size)


def read_run(pipeline: Pipeline, words: Words) -> commands.Dispatch | commands.Draw:
    if words[0] in ("DRAW_RECT", "DRAW_GRID"):
        area = to_clip_space(pipeline, words.numbers("POS") + words.numbers("SIZE"))
        if words[0] == "DRAW_GRID":
            return draw_grid(pipeline, area, *words.integers("CELLS"))
        return draw_rectangle(pipeline, area, "TRIANGLE_STRIP")
    if words[0] != "DRAW_ARRAY":
        return commands.Dispatch(pipeline, list(map(int, words)))
    is_indexed = "INDEXED" in words
    first, instance = words.integer("START_IDX"), words.integer("START_INSTANCE")
    if "COUNT" in words:
        end = first + words.integer("COUNT")
    else:
        counted = pipeline.indices if is_indexed else None
        end = (counted or next(iter(pipeline.attributes.values())).buffer).extent_at(0)[0]
    instances = range(instance, instance + words.integer("INSTANCE_COUNT", 1))
    return commands.Draw(
        pipeline, words.after("AS"), pipeline.attributes, range(first, end), instances, is_indexed
    )


def parse(path: Path) -> list[Command]:
    return list(Parser(path).block())
