"""Judges the contents of buffers as Amber does, with its default tolerances."""

import math
import operator
from collections.abc import Callable

from commands import Buffer, Expectation, ExpectBuffer, ExpectColor, ExpectValues
from suite import Failure

VALUE_TOLERANCE = "0.000001%"
COLOR_TOLERANCE = "0.002"
ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class WrongValue(Failure):
    pass


def is_near(found: float, expected: float, tolerance: str) -> bool:
    if math.isnan(found) or math.isnan(expected):
        return math.isnan(found) and math.isnan(expected)
    slack = float(tolerance.rstrip("%")) * (abs(expected) / 100 if "%" in tolerance else 1)
    return found == expected or abs(found - expected) <= slack < math.inf


def holds(found: float, expect: ExpectValues, expected: float) -> bool:
    if expect.comparison in ORDERINGS:
        return bool(ORDERINGS[expect.comparison](found, expected))
    if expect.comparison == "~=":
        return is_near(found, expected, [*expect.tolerances, VALUE_TOLERANCE][0])
    is_equal = is_near(found, expected, VALUE_TOLERANCE if isinstance(found, float) else "0")
    return is_equal == (expect.comparison == "==")


def check_values(expect: ExpectValues, data: bytes) -> str | None:
    layout = expect.layout
    wanted = layout.pack(expect.values)
    if expect.offset + len(wanted) > len(data):
        return "the values lie outside the buffer"
    found = layout.unpack(data[expect.offset : expect.offset + len(wanted)])
    for index, expected in enumerate(layout.unpack(wanted)[: len(expect.values)]):
        if not holds(found[index], expect, expected):
            return f"value {index} is {found[index]}, which is not {expect.comparison} {expected}"
    return None


def check_color(expect: ExpectColor, data: bytes) -> str | None:
    layout, box = expect.buffer.layout, expect.box
    width, height, _ = expect.buffer.extent_at(0)
    if box.x + box.width > width or box.y + box.height > height:
        return "the pixels lie outside the image"
    tolerances = (expect.tolerances or [COLOR_TOLERANCE]) * 4
    seen = set()
    for y in range(box.y, box.y + box.height):
        start = (y * width + box.x) * layout.stride
        if (row := data[start : start + box.width * layout.stride]) in seen:
            continue
        seen.add(row)
        texels = layout.split(row)
        for texel in dict.fromkeys(texels):
            color = layout.decode(texel)
            channels = zip("RGBA", expect.color, tolerances, strict=False)
            if any(c in color and not is_near(v, color[c], slack) for c, v, slack in channels):
                found = [round(color[c], 4) for c in "RGBA" if c in color]
                expected = [round(value, 4) for value in expect.color]
                return f"pixel ({box.x + texels.index(texel)}, {y}) is {found}, not {expected}"
    return None


def check_buffer(expect: ExpectBuffer, data: bytes, other: bytes) -> str | None:
    if data == other:
        return None
    if len(data) != len(other):
        return f"{expect.other.name} has another size"
    layout = expect.buffer.layout
    if expect.mean_error is None:
        pairs = enumerate(zip(layout.split(data), layout.split(other), strict=True))
        index, texels = next(pair for pair in pairs if operator.ne(*pair[1]))
        ours, theirs = map(layout.unpack, texels)
        return f"element {index} is {ours}, and {theirs} in {expect.other.name}"
    values = layout.unpack(data)
    error = math.dist(values, layout.unpack(other)) / math.sqrt(len(values))
    return None if error <= expect.mean_error else f"the mean error is {error}"


def check(expect: Expectation, contents: Callable[[Buffer], bytes]) -> None:
    data = contents(expect.buffer)
    match expect:
        case ExpectValues():
            problem = check_values(expect, data)
        case ExpectColor():
            problem = check_color(expect, data)
        case ExpectBuffer():
            problem = check_buffer(expect, data, contents(expect.other))
    if problem:
        raise WrongValue(f"line {expect.line}: {expect.buffer.name}: {problem}")
