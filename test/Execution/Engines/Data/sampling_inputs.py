#!/usr/bin/env python3
"""Prints inputs for sampling-states.comp: random texels under each sampler state."""

import itertools
import json
import random
import struct

NUM_POINTS = 64
LEVELS = 3
FILTERS = ["nearest", "linear"]
WRAPS = ["repeat", "mirrored_repeat", "clamp_to_edge"]
COMPARISONS = ["less", "less_or_equal", "greater", "greater_or_equal", "not_equal"]
# The bytes of a texel. The float formats get moderate numbers, and others any bits.
SIZES = {"rgba32f": 16, "rgba16f": 8, "d32f": 4, "rgba8": 4, "rgba8_snorm": 4}
SIZES |= {"rgb10_a2": 4, "rgba16": 8, "rg8": 2}
COLOUR_FORMATS = [name for name in SIZES if name != "d32f"]


def texel(name: str) -> bytes:
    if not name.endswith("f"):
        return random.randbytes(SIZES[name])
    code = "e" if name == "rgba16f" else "f"
    count = SIZES[name] // struct.calcsize(code)
    return struct.pack(f"{count}{code}", *(random.random() for _ in range(count)))


def image(name: str, width: int, height: int, layers: int) -> dict[str, object]:
    count = layers * sum((width >> n) * (height >> n) for n in range(LEVELS))
    return {
        "format": name,
        "extent": [width, height, 1],
        "layers": layers,
        "levels": LEVELS,
        "data": b"".join(texel(name) for _ in range(count)).hex(),
    }


def main() -> None:
    random.seed(1)
    for name, texels, levels, wrap in itertools.product(COLOUR_FORMATS, FILTERS, FILTERS, WRAPS):
        state = {"filter": texels, "level_filter": levels, "wrap": wrap}
        shadow = state | {"compare": random.choice(COMPARISONS)}
        points = [random.uniform(-1.5, 2.5) for _ in range(4 * NUM_POINTS)]
        run = {
            "groups": [1, 1, 1],
            "buffers": {"0.3": points, "0.4": [0] * 32 * NUM_POINTS},
            "images": {
                "0.0": image(name, 8, 4, 2),
                "0.1": image(name, 4, 4, 6),
                "0.2": image("d32f", 8, 4, 1),
            },
            "samplers": {"0.0": state, "0.1": state, "0.2": shadow},
        }
        print(json.dumps(run))


if __name__ == "__main__":
    main()
