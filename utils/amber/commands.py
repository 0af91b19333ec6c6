"""What a script declares and does, in whichever language it is written."""

from dataclasses import dataclass, field
from typing import NamedTuple

from layouts import Layout
from suite import Json

DEFAULT_FORMAT = "B8G8R8A8_UNORM"
DEFAULT_SIZE = (250, 250)
STAGES = {
    "vertex": "vert",
    "tessellation_control": "tesc",
    "tessellation_evaluation": "tese",
    "geometry": "geom",
    "fragment": "frag",
    "compute": "comp",
}
PASSTHROUGH = """#version 450
layout(location = 0) in vec4 position;
void main() { gl_Position = position; }
"""


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int


@dataclass(frozen=True)
class Shader:
    stage: str  # As a file name ends.
    language: str  # GLSL, SPIRV-ASM, or SPIRV-HEX for the bytes of a module.
    source: str
    environment: str = ""
    entry: str = "main"


@dataclass(eq=False)
class Buffer:
    """A buffer or an image, with what it holds at first."""

    name: str
    layout: Layout
    data: bytes = b""
    extent: tuple[int, ...] = ()
    levels: int = 1
    samples: int = 1

    def extent_at(self, level: int) -> list[int]:
        whole = self.extent or (len(self.data) // self.layout.stride,)
        return [max(side >> level, 1) for side in (*whole, 1, 1)[:3]]


@dataclass
class View:
    """The part of a buffer that is bound: bytes of a block, or levels of an image."""

    buffer: Buffer
    start: int = 0
    end: int | None = None
    is_row: bool = False  # A texel buffer, whatever shape the texels were declared in.


@dataclass
class Attribute:
    buffer: Buffer
    layout: Layout
    offset: int
    stride: int


@dataclass
class Pipeline:
    shaders: dict[str, Shader] = field(default_factory=dict)
    constants: dict[str, str] = field(default_factory=dict)
    # These three go by nrun's names for descriptors.
    blocks: dict[str, View] = field(default_factory=dict)
    images: dict[str, View] = field(default_factory=dict)
    samplers: dict[str, Json] = field(default_factory=dict)
    push_constants: Buffer | None = None
    attributes: dict[int, Attribute] = field(default_factory=dict)
    indices: Buffer | None = None
    patch_size: int = 3
    size: tuple[int, int] = DEFAULT_SIZE
    viewport: Box | None = None
    colors: dict[int, View] = field(default_factory=dict)
    depth: Buffer | None = None
    depth_test: str = ""  # The comparison, if there is a test.
    writes_depth: bool = False


@dataclass
class Dispatch:
    pipeline: Pipeline
    groups: list[int]


@dataclass
class Draw:
    pipeline: Pipeline
    topology: str
    attributes: dict[int, Attribute]
    vertices: range
    instances: range = range(1)
    is_indexed: bool = False


@dataclass
class Clear:
    pipeline: Pipeline
    color: list[float]
    depth: float


@dataclass
class Write:
    buffer: Buffer
    offset: int
    data: bytes


@dataclass
class Copy:
    source: Buffer
    target: Buffer


@dataclass
class ExpectValues:
    line: int
    buffer: Buffer
    layout: Layout
    offset: int
    comparison: str
    values: list[float]
    tolerances: list[str]


@dataclass
class ExpectColor:
    line: int
    buffer: Buffer
    box: Box
    color: list[float]
    tolerances: list[str]


@dataclass
class ExpectBuffer:
    line: int
    buffer: Buffer
    other: Buffer
    mean_error: float | None  # The root of the mean square, or none for equal bytes.


Expectation = ExpectValues | ExpectColor | ExpectBuffer
Command = Dispatch | Draw | Clear | Write | Copy | Expectation
