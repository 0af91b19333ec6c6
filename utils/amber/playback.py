"""Carries out a script's commands, with a run of nrun for each draw or dispatch."""

import math

import expectations
from attachments import DEPTHS, Viewport
from commands import Attribute, Buffer, Clear, Command, Copy, Dispatch, Draw, Pipeline, View, Write
from engines import Engine, build
from layouts import convert, nrun_format, words_like
from primitives import as_list, with_own_indices
from spirv_module import BuiltIn, Module
from suite import BLANK_WORD, Json, LeftOut

# The least that Vulkan promises. Scripts need not set them all.
PUSH_CONSTANT_BYTES = 128


class Playback:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.memory: dict[tuple[Buffer, int], bytes] = {}

    def contents(self, buffer: Buffer, level: int = 0) -> bytes:
        if (buffer, level) in self.memory:
            return self.memory[buffer, level]
        if not buffer.extent:
            return buffer.data
        size = math.prod(buffer.extent_at(level)) * buffer.samples * buffer.layout.stride
        return (b"" if level else buffer.data[:size]).ljust(size, b"\0")

    def write(self, buffer: Buffer, offset: int, data: bytes) -> None:
        old = self.contents(buffer)
        self.memory[buffer, 0] = old[:offset] + data + old[offset + len(data) :]

    def play(self, command: Command) -> None:
        match command:
            case Dispatch():
                self._launch(command.pipeline, {"groups": command.groups})
            case Draw():
                self._draw(command)
            case Clear(pipeline):
                for view in pipeline.colors.values():
                    self._fill(view.buffer, view.start, command.color)
                if pipeline.depth:
                    self._fill(pipeline.depth, 0, [command.depth])
            case Write():
                self.write(command.buffer, command.offset, command.data)
            case Copy():
                self.write(command.target, 0, self.contents(command.source))
            case _:
                expectations.check(command, self.contents)

    def _draw(self, draw: Draw) -> None:
        pipeline, parts = draw.pipeline, [draw]
        # As part of one list, vertices would get other indices than they have.
        if Module(build(pipeline.shaders["vert"], self.engine.cache)).has(BuiltIn.VERTEX_INDEX):
            parts = with_own_indices(draw)
        for part in parts:
            self._merge(pipeline, self._launch(pipeline, {"draw": self._describe_draw(part)}))

    def _fill(self, buffer: Buffer, level: int, color: list[float]) -> None:
        texel = buffer.layout.encode(dict(zip("RGBA", color, strict=False)))
        self.memory[buffer, level] = texel * math.prod(buffer.extent_at(level))

    def _launch(self, pipeline: Pipeline, inputs: Json) -> Json:
        blocks = {
            where: self.contents(view.buffer)[view.start : view.end].hex()
            for where, view in pipeline.blocks.items()
        }
        images = {where: self._describe_image(view) for where, view in pipeline.images.items()}
        pushed = self.contents(pipeline.push_constants) if pipeline.push_constants else b""
        inputs |= {
            "buffers": {where: data for where, data in blocks.items() if data},
            "images": images,
            "samplers": pipeline.samplers,
            "push_constants": pushed.ljust(PUSH_CONSTANT_BYTES, b"\0").hex(),
        }
        results = self.engine.run(pipeline, inputs)
        for where, data in results["buffers"].items():
            if blocks.get(where):
                view = pipeline.blocks[where]
                self._keep_changes(
                    view.buffer, 0, view.start, *map(bytes.fromhex, (blocks[where], data))
                )
            elif where in images and images[where]["data"] != data:
                buffer, level = pipeline.images[where].buffer, pipeline.images[where].start
                before, after = (
                    convert(bytes.fromhex(each), nrun_format(buffer.layout)[1], buffer.layout)
                    for each in (images[where]["data"], data)
                )
                self._keep_changes(buffer, level, 0, before, after)
        return results

    def _keep_changes(
        self, buffer: Buffer, level: int, offset: int, before: bytes, after: bytes
    ) -> None:
        """Other bits stay as they are, since another descriptor may have changed them."""
        now = self.contents(buffer, level)
        old, new = (int.from_bytes(each, "little") << 8 * offset for each in (before, after))
        changed = (old ^ new) & (1 << 8 * len(now)) - 1
        merged = int.from_bytes(now, "little") & ~changed | new & changed
        self.memory[buffer, level] = merged.to_bytes(len(now), "little")

    def _describe_image(self, view: View) -> Json:
        buffer = view.buffer
        name, layout = nrun_format(buffer.layout)
        extent = buffer.extent_at(view.start)
        levels = range(buffer.levels)[view.start : view.end]
        data = b"".join(self.contents(buffer, level) for level in levels)
        return {
            "format": name,
            "extent": [math.prod(extent)] if view.is_row else extent,
            "levels": len(levels),
            "data": convert(data, buffer.layout, layout).hex(),
        } | ({"samples": buffer.samples} if buffer.samples > 1 else {})

    def _describe_attribute(self, attribute: Attribute, vertices: list[int]) -> Json:
        name, layout = nrun_format(attribute.layout)
        data, size = self.contents(attribute.buffer), attribute.layout.stride
        starts = (attribute.offset + vertex * attribute.stride for vertex in vertices)
        elements = b"".join(data[start : start + size].ljust(size, b"\0") for start in starts)
        return {"format": name, "data": convert(elements, attribute.layout, layout).hex()}

    def _describe_draw(self, draw: Draw) -> Json:
        pipeline = draw.pipeline
        vertices = list(draw.vertices)
        if draw.is_indexed and pipeline.indices:
            indices = pipeline.indices.layout.unpack(self.contents(pipeline.indices))
            # Amber adds the first vertex to each index, and always starts at the first index.
            vertices = [draw.vertices.start + int(index) for index in indices[: len(vertices)]]
        topology, vertices = as_list(draw.topology, vertices)
        first = draw.vertices.start if vertices == list(draw.vertices) else 0
        viewport = Viewport(pipeline).box
        return {
            "topology": topology,
            "patch_size": pipeline.patch_size,
            "first_vertex": first,
            "vertices": len(vertices),
            "first_instance": draw.instances.start,
            "instances": len(draw.instances),
            "width": viewport.width,
            "height": viewport.height,
            "clear": BLANK_WORD,
            "attributes": {
                str(location): self._describe_attribute(attribute, [0] * first + vertices)
                for location, attribute in draw.attributes.items()
            },
        }

    def _merge(self, pipeline: Pipeline, results: Json) -> None:
        targets = results["targets"] if "frag" in pipeline.shaders else {}
        pictures = {int(location): bytes.fromhex(data) for location, data in targets.items()}
        viewport = Viewport(pipeline)
        masks = viewport.coverage(next(iter(pictures.values()), b""))
        if pipeline.depth and pipeline.depth_test:
            depths = bytes.fromhex(results["depth"])
            if not depths or not pictures:
                raise LeftOut("depth tests that are early, or have no colours")
            old, layout = self.contents(pipeline.depth), pipeline.depth.layout
            masks = viewport.test_depths(depths, old, layout, masks, pipeline.depth_test)
            if pipeline.writes_depth:
                self.memory[pipeline.depth, 0] = viewport.write(depths, DEPTHS, old, layout, masks)
        for location in pictures.keys() & pipeline.colors.keys():
            buffer, level = pipeline.colors[location].buffer, pipeline.colors[location].start
            old, layout = self.contents(buffer, level), buffer.layout
            new = viewport.write(pictures[location], words_like(layout), old, layout, masks)
            self.memory[buffer, level] = new
