"""Describes a test's draws to nrun, and probes what they leave."""

import json
import struct
from dataclasses import dataclass, replace

from script import WINDOW, Attribute, Box, Launch, PixelProbe, Script, pack
from spirv_module import Decoration, Module, Storage, Variable
from suite import BLANK_WORD, Json, LeftOut
from vulkan_glsl import BUFFER_SET, COUNTER_SET, varyings

WHOLE_WINDOW = Box(0, 0, WINDOW, WINDOW)
# A test that probes the whole window, and cannot tell its size, gets this one.
SMALL_WINDOW = 16
DIGITS_PER_PIXEL = 32
BLANK = "b" * DIGITS_PER_PIXEL


def enclosing(boxes: list[Box]) -> Box:
    """With even corners, so that quads stay as they are."""
    left, bottom = min(b.x for b in boxes) & ~1, min(b.y for b in boxes) & ~1
    right, top = max(b.x + b.width for b in boxes), max(b.y + b.height for b in boxes)
    return Box(left, bottom, right - left, top - bottom)


def binding_of(module: Module, variable: Variable) -> str:
    keys = (Decoration.SET, Decoration.BINDING)
    return ".".join(str(module.get(variable.id, key)) for key in keys)


@dataclass
class Picture:
    box: Box
    digits: str  # Four floats for each pixel, in hexadecimal.

    def row(self, y: int, left: int, right: int) -> list[str | None]:
        box, size = self.box, DIGITS_PER_PIXEL
        start = (y - box.y) * box.width - box.x
        return [
            self.digits[(start + x) * size : (start + x + 1) * size]
            if 0 <= x - box.x < box.width and 0 <= y - box.y < box.height
            else None
            for x in range(left, right)
        ]


class Runs:
    """Each launch runs alone on a clear target; probes then stack the pictures."""

    def __init__(self, script: Script, modules: dict[str, Module], crop: bool) -> None:
        self.script, self.modules = script, modules
        self.probes = script.pixel_probes
        self.unused: set[str] = set()  # Bindings that nrun has no use for.
        self.window = WINDOW
        if (
            all(probe.box == WHOLE_WINDOW for probe in self.probes)
            and not script.test.mentions(r"gl_FragCoord|dFd|fwidth")
            and not script.buffers
            and crop
        ):
            self.window = SMALL_WINDOW
            small = Box(0, 0, SMALL_WINDOW, SMALL_WINDOW)
            self.probes = [replace(probe, box=small) for probe in self.probes]
        self.boxes = [
            self._probed_part(index) if crop and not script.buffers else WHOLE_WINDOW
            for index in range(len(script.launches))
        ]

    def _probed_part(self, launch: int) -> Box:
        """What the first probes after a launch look at."""
        later = [probe for probe in self.probes if launch in probe.launches]
        boxes = [probe.box for probe in later if probe.launches == later[0].launches]
        return enclosing(boxes or [Box(0, 0, 1, 1)])

    def inputs(self) -> str:
        launches = list(zip(self.script.launches, self.boxes, strict=True))
        if not launches:
            raise LeftOut("no expected values")
        return "".join(json.dumps(self._run(*pair)) + "\n" for pair in launches)

    def _run(self, launch: Launch, box: Box) -> Json:
        scale = [self.window / box.width, self.window / box.height]
        move = [scale[0] - 1 - 2 * box.x / box.width]
        move += [scale[1] - 1 - 2 * box.y / box.height]
        uniforms = launch.uniforms | {
            "piglit_crop": list(map(str, scale + move)),
            "piglit_origin": [str(box.x), str(box.y)],
        }
        run: Json = {"buffers": {}, "images": {}}
        for module in self.modules.values():
            for variable in module.variables:
                self._bind(run, module, variable, uniforms)
        if launch.groups:
            return run | {"groups": launch.groups}
        return run | {"draw": self._draw(launch, box)}

    def _bind(self, run: Json, module: Module, var: Variable, values: dict[str, list[str]]) -> None:
        where = binding_of(module, var)
        if where in self.unused:
            return
        is_block = var.storage in (Storage.UNIFORM, Storage.BUFFER)
        if is_block and module.num_elements(var.type) > 1:
            raise LeftOut("arrays of blocks")
        if var.storage == Storage.UNIFORM:
            run["buffers"][where] = fill_block(module, var, values).hex()
        elif var.storage == Storage.BUFFER:
            name = "counters" if where[0] == str(COUNTER_SET) else where[2:]
            if name not in self.script.buffers:
                raise LeftOut("buffers that are bound by name")
            run["buffers"][where] = self.script.buffers[name].hex()
        elif var.storage == Storage.OPAQUE:
            if not (image := self.script.image):
                raise LeftOut("the command 'texture'")
            data = BLANK * image.width * image.height
            extent = [image.width, image.height]
            run["images"][where] = {"format": "rgba32f", "extent": extent, "data": data}

    def _draw(self, launch: Launch, box: Box) -> Json:
        attributes = {}
        module = self.modules["vert"]
        for variable in varyings(module, Storage.INPUT):
            # OpenGL's first attribute is the position, whatever its name.
            location = module.get(variable.id, Decoration.LOCATION)
            data = launch.attributes.get(variable.name)
            if not data and location == 0:
                data = launch.attributes.get("piglit_vertex")
            data = data or Attribute("32f", [[]] * launch.vertices)
            if module.num_locations(variable.type) > 1:
                raise LeftOut("a format of vertex data")
            kind = float if data.format == "32f" else int
            padded = [[*e, *[0, 0, 0, 1][len(e) :]] for e in data.elements]
            attributes[str(location)] = {
                "format": f"rgba{data.format}",
                "data": [kind(value) for element in padded for value in element],
            }
        return {
            "topology": launch.topology,
            "patch_size": launch.patch_size,
            "vertices": launch.vertices,
            "instances": launch.instances,
            "width": box.width,
            "height": box.height,
            "clear": BLANK_WORD,
            "attributes": attributes,
        }

    def first_failure(self, output: str) -> str | None:
        results = [json.loads(line) for line in output.splitlines()]
        for word in self.script.word_probes:
            is_counter = word.buffer == "counters"
            where = f"{COUNTER_SET}.0" if is_counter else f"{BUFFER_SET}.{word.buffer}"
            contents = results[0]["buffers"].get(where)
            data = bytes.fromhex(contents or self.script.buffers[word.buffer].hex())
            if (found := struct.unpack_from("<I", data, word.offset)[0]) != word.expected:
                return f"{word} found {found}"
        if not self.probes:
            return None
        if image := self.script.image:
            pictures = [Picture(image, "".join(r["buffers"].values())) for r in results]
        else:
            drawn = (result["targets"].get("0", "") for result in results)
            pictures = list(map(Picture, self.boxes, drawn))
        failures = (probe_pixels(probe, pictures) for probe in self.probes)
        return next(filter(None, failures), None)


def fill_block(module: Module, var: Variable, values: dict[str, list[str]]) -> bytes:
    leaves = dict(module.leaves(module.element_type(var.type), ""))
    contents = bytearray(max(leaf.offsets[-1] for leaf in leaves.values()) // 16 * 16 + 16)
    for name, leaf in leaves.items():
        aliases = (name, f"{var.name}.{name}", name.removesuffix("[0]"))
        texts: list[str] = next((values[alias] for alias in aliases if alias in values), [])
        for offset, text in zip(leaf.offsets, texts, strict=False):
            data = pack(leaf.format, text)
            contents[offset : offset + len(data)] = data
    return bytes(contents)


def probe_pixels(probe: PixelProbe, pictures: list[Picture]) -> str | None:
    box = probe.box
    stack = [pictures[launch] for launch in reversed(probe.launches)]
    for y in range(box.y, box.y + box.height):
        row: list[str | None] = [None] * box.width
        for picture in stack:
            below = picture.row(y, box.x, box.x + box.width)
            row = [a or (b if b != BLANK else None) for a, b in zip(row, below, strict=True)]
            if all(row):
                break
        for pixel in set(row):
            color = struct.unpack("<4f", bytes.fromhex(pixel)) if pixel else None
            found = [min(max(0.0, value), 1.0) for value in color or probe.background]
            channels = zip(found, probe.expected, probe.tolerance, strict=False)
            if any(abs(ours - theirs) > slack for ours, theirs, slack in channels):
                x = box.x + row.index(pixel)
                return f"pixel ({x}, {y}) is {found}, not {probe.expected}"
    return None
