"""Parses piglit's .shader_test files."""

import re
from dataclasses import dataclass
from pathlib import Path

from suite import LeftOut

STAGES = {
    "vertex shader": "vert",
    "tessellation control shader": "tesc",
    "tessellation evaluation shader": "tese",
    "geometry shader": "geom",
    "fragment shader": "frag",
    "compute shader": "comp",
}
PASSTHROUGH = "in vec4 piglit_vertex; void main() { gl_Position = piglit_vertex; }"


@dataclass
class ShaderTest:
    sources: dict[str, str]  # By stage, in the order of the pipeline.
    vertex_data: list[list[str]]  # The first row describes the columns.
    commands: list[str]

    def mentions(self, pattern: str) -> bool:
        return any(re.search(pattern, text) for text in self.sources.values())


def significant_lines(text: str) -> list[str]:
    lines = (line.partition("#")[0].strip() for line in text.splitlines())
    return [line for line in lines if line]


def parse(path: Path) -> ShaderTest:
    text = path.read_text(errors="replace")
    if re.search(r"\b(double|dvec\d|dmat\d\w*)\b", text):
        raise LeftOut("64-bit floats")
    _, *parts = re.split(r"^\[([a-z ]+)\].*\n?", text, flags=re.MULTILINE)
    sections: dict[str, str] = {}
    for name, body in zip(parts[::2], parts[1::2], strict=True):
        if name == "vertex shader passthrough":
            name, body = "vertex shader", PASSTHROUGH
        if name in sections:
            raise LeftOut("several shaders for one stage")
        if name not in (*STAGES, "require", "vertex data", "test"):
            raise LeftOut("shaders that are not GLSL")
        sections[name] = body

    commands = significant_lines(sections.get("test", ""))
    if not any("probe" in command for command in commands):
        raise LeftOut("no expected values")
    sources = {stage: sections[n] for n, stage in STAGES.items() if n in sections}
    is_graphics = "vert" in sources and "frag" in sources and "comp" not in sources
    if list(sources) != ["comp"] and not is_graphics:
        raise LeftOut("not a whole Vulkan pipeline")
    if ("tese" in sources) != ("tesc" in sources):
        raise LeftOut("not a whole Vulkan pipeline")
    rows = significant_lines(sections.get("vertex data", ""))
    return ShaderTest(sources, [row.split() for row in rows], commands)
