"""Lays numbers out in memory, by a shader's types or by Vulkan's formats."""

import math
import re
import struct
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache

from suite import LeftOut

FLOAT_CODES = {16: "<e", 32: "<f", 64: "<d"}
STD140_ALIGNMENT = 16
# The floats without a sign are halves that lack the lowest bits.
HALF_BITS = 15
HALF_DIGITS = 11
HALF_INFINITY = 0x7C00
# Enough for a few rows of a picture.
REMEMBERED = 4096


def round_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment


def number(text: str) -> float:
    """Whole numbers stay integers, which keeps all 64 bits."""
    if "0x" in text:
        return int(text, 16)
    return int(text) if re.fullmatch(r"[-+]?\d+", text) else float(text)


@dataclass(frozen=True)
class Field:
    """A number at a bit offset. Scripts give a normalised one as the integer that is stored."""

    kind: str  # As in the name of a format, such as SFLOAT or UNORM.
    bits: int
    offset: int = 0
    channel: str = "R"

    @cached_property
    def is_float(self) -> bool:
        return self.kind.endswith("FLOAT")

    @cached_property
    def is_signed(self) -> bool:
        return self.kind in ("SINT", "SNORM")

    @cached_property
    def largest(self) -> int:
        return (1 << self.bits - self.is_signed) - 1

    def store(self, value: float) -> int:
        """The field's share of the bits of an element."""
        if self.kind == "UFLOAT":
            half = Field("SFLOAT", 16).store(0 if value <= 0 else value) % (1 << HALF_BITS)
            raw = min(half, HALF_INFINITY - math.isfinite(value)) >> HALF_BITS - self.bits
        elif self.is_float:
            try:
                raw = int.from_bytes(struct.pack(FLOAT_CODES[self.bits], value), "little")
            except OverflowError:
                return self.store(math.copysign(math.inf, value))
        else:
            raw = int(value) % (1 << self.bits)
        return raw << self.offset

    def store_given(self, value: float) -> int:
        """Amber cuts a number short to make a half, and scripts count on it."""
        if self.is_float and self.bits == 16 and math.isfinite(value):
            single = Field("SFLOAT", 32)
            fraction, exponent = math.frexp(single.load(single.store(value)))
            value = math.ldexp(
                math.trunc(math.ldexp(fraction, HALF_DIGITS)), exponent - HALF_DIGITS
            )
        return self.store(value)

    def load(self, element: int) -> float:
        raw = (element >> self.offset) % (1 << self.bits)
        if self.kind == "UFLOAT":
            return Field("SFLOAT", 16).load(raw << HALF_BITS - self.bits)
        if self.is_float:
            data = raw.to_bytes(self.bits // 8, "little")
            return float(struct.unpack(FLOAT_CODES[self.bits], data)[0])
        return raw - (1 << self.bits) if raw > self.largest else raw

    def encode(self, value: float) -> int:
        """As `store`, from the value that a shader writes."""
        if self.kind.endswith("INT"):
            return self.store(min(max(value, -self.is_signed * (self.largest + 1)), self.largest))
        if self.kind not in ("UNORM", "SNORM", "SRGB"):
            return self.store(value)
        value = 0 if math.isnan(value) else min(max(value, -self.is_signed), 1)
        if self.kind == "SRGB" and self.channel != "A":
            value = value * 12.92 if value <= 0.0031308 else 1.055 * value ** (1 / 2.4) - 0.055
        return self.store(round(value * self.largest))

    def decode(self, element: int) -> float:
        """As `load`, to the value that a shader reads."""
        if self.kind not in ("UNORM", "SNORM", "SRGB"):
            return self.load(element)
        value = max(self.load(element) / self.largest, -1)
        if self.kind == "SRGB" and self.channel != "A":
            return value / 12.92 if value <= 0.04045 else math.pow((value + 0.055) / 1.055, 2.4)
        return value


@dataclass(frozen=True, eq=False)
class Layout:
    """One element of a buffer."""

    fields: tuple[Field, ...]
    size: int
    alignment: int = 1
    is_packed: bool = False  # Scripts give it as one integer.

    @cached_property
    def given(self) -> tuple[Field, ...]:
        return (Field("UINT", 8 * self.size),) if self.is_packed else self.fields

    @cached_property
    def stride(self) -> int:
        return round_up(self.size, self.alignment)

    def pack(self, values: Sequence[float]) -> bytes:
        count = len(self.given)
        elements = (values[start : start + count] for start in range(0, len(values), count))
        return b"".join(self._bytes(map(Field.store_given, self.given, each)) for each in elements)

    def unpack(self, data: bytes) -> list[float]:
        elements = [int.from_bytes(each, "little") for each in self.split(data)]
        return [field.load(element) for element in elements for field in self.given]

    def split(self, data: bytes) -> list[bytes]:
        size = self.stride
        return [data[start : start + size] for start in range(0, len(data), size)]

    def encode(self, color: dict[str, float]) -> bytes:
        return self._bytes(field.encode(color.get(field.channel, 0)) for field in self.fields)

    def decode(self, texel: bytes) -> dict[str, float]:
        element = int.from_bytes(texel, "little")
        return {field.channel: field.decode(element) for field in self.fields}

    def _bytes(self, shares: Iterable[int]) -> bytes:
        return sum(shares).to_bytes(self.stride, "little")


def structure(members: list[tuple[Layout, int | None]], least_alignment: int = 1) -> Layout:
    """A member without an offset follows the one before."""
    fields: list[Field] = []
    end = 0
    for member, offset in members:
        start = round_up(end, member.alignment) if offset is None else offset
        fields += [replace(field, offset=field.offset + 8 * start) for field in member.fields]
        end = start + member.size
    alignment = max(least_alignment, *(member.alignment for member, _ in members))
    return Layout(tuple(fields), round_up(end, alignment), alignment)


@cache
def shader_type(kind: str, bits: int, rows: int, columns: int, least_alignment: int) -> Layout:
    """`least_alignment` is that of a column."""
    fields = tuple(Field(kind, bits, row * bits, "RGBA"[row]) for row in range(rows))
    column = Layout(fields, rows * bits // 8, (4 if rows == 3 else rows) * bits // 8)
    if columns == 1:
        return column
    column = replace(column, alignment=max(column.alignment, least_alignment))
    return structure([(column, None)] * columns)


@cache
def vulkan_format(name: str) -> Layout:
    """From a name such as R8G8_SNORM, A2B10G10R10_UINT_PACK32 or D24_UNORM_S8_UINT."""
    groups = re.findall(r"((?:[RGBADSX]\d+_?)+)_([US](?:NORM|INT|FLOAT)|SRGB)", name)
    channels = [
        (kind, int(bits), channel)
        for group, kind in groups
        for channel, bits in re.findall(r"(\D)(\d+)", group.replace("_", ""))
    ]
    if not channels:
        raise LeftOut("an unknown format", name)
    fields, end = [], 0
    for kind, bits, channel in reversed(channels) if "PACK" in name else channels:
        # Shaders read a depth as red.
        fields.append(Field(kind, bits, end, channel.replace("D", "R")))
        end += bits
    return Layout(tuple(fields), end // 8, is_packed="PACK" in name)


def words_like(layout: Layout) -> Layout:
    """The four 32-bit channels in which shaders see a texel."""
    kind = layout.fields[0].kind
    return vulkan_format(f"R32G32B32A32_{kind if kind.endswith('INT') else 'SFLOAT'}")


@cache
def nrun_format(layout: Layout) -> tuple[str, Layout]:
    """The nearest format that nrun has, so that nrun converts texels itself where it can."""
    first = layout.fields[0]
    channels = "".join(sorted((field.channel for field in layout.fields), key="RGBA".find))
    widths = tuple(field.bits for field in layout.fields)
    suffixes = {"UNORM": "", "SNORM": "_snorm", "UINT": "ui", "SINT": "i", "SFLOAT": "f"}
    if first.bits == 64:
        raise LeftOut("formats of 64 bits")
    if first.kind == "UFLOAT":
        return "r11f_g11f_b10f", layout
    if widths == (10, 10, 10, 2) and first.channel == "R" and first.kind in ("UNORM", "UINT"):
        return f"rgb10_a2{suffixes[first.kind]}", layout
    if channels in ("R", "RG", "RGBA") and len(set(widths)) == 1 and first.kind in suffixes:
        in_order = "".join(f"{channel}{first.bits}" for channel in channels)
        name = f"{channels.lower()}{first.bits}{suffixes[first.kind]}"
        return name, vulkan_format(f"{in_order}_{first.kind}")
    return nrun_format(words_like(layout))


@cache
def converter(source: Layout, target: Layout) -> Callable[[bytes], bytes]:
    """It remembers texels, and the values of each channel, which repeat even in a gradient."""

    def remembering(old: Field, new: Field) -> Callable[[int], int]:
        return lru_cache(REMEMBERED)(lambda bits: new.encode(old.decode(bits)))

    sources = {field.channel: field for field in source.fields}
    missing = sum(f.encode(f.channel == "A") for f in target.fields if f.channel not in sources)
    channels = [
        ((1 << old.bits) - 1 << old.offset, remembering(old, new))
        for new in target.fields
        if (old := sources.get(new.channel))
    ]

    def convert_texel(texel: bytes) -> bytes:
        element = int.from_bytes(texel, "little")
        shares = [convert_channel(element & mask) for mask, convert_channel in channels]
        return sum(shares, missing).to_bytes(target.stride, "little")

    return lru_cache(REMEMBERED)(convert_texel)


def convert(data: bytes, source: Layout, target: Layout) -> bytes:
    if source.fields == target.fields:
        return data
    return b"".join(map(converter(source, target), source.split(data)))
