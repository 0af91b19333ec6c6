#!/usr/bin/env python3
"""Checks the linker on random pipelines: each must draw the same before and after.

A seed fixes a pipeline of two to five stages. Its varyings are constant, uniform, equal,
affine in one another, unread or unwritten; packed, arrayed and indexed dynamically; and used
in ways that can and cannot move. A failing pipeline is left in the output directory.
"""

import argparse
import random
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

RESOURCES = """#version 450
layout(binding = 0) uniform Shared { vec4 a; vec4 b; mat4 m; vec2 p, q; } common_data;
layout(binding = %d) uniform Own { vec4 a; } own_data;
layout(push_constant) uniform Pushed { vec4 a; } pushed;
"""
UNIFORMS = ["common_data.a", "common_data.b", "common_data.m[1]", "own_data.a", "pushed.a",
            "vec4(common_data.q, common_data.p)"]  # fmt: skip
PIPELINES = [
    ["vert", "frag"],
    ["vert", "frag"],
    ["vert", "geom", "frag"],
    ["vert", "tesc", "tese", "frag"],
    ["vert", "tesc", "tese", "geom", "frag"],
]
AFFINE = ["-{x}", "{x} + {y}", "{x} - {y}", "{x} * {c}", "{x} + {c}", "fma({x}, {c}, {y})",
          "{x} * {c} + {y} * {d}", "mix({x}, {y}, {c})", "mix({c}, {d}, {x})", "{x} / 4.0",
          "{c} > 0.0 ? {x} : {y}"]  # fmt: skip
NONLINEAR = ["{x} * {y}", "abs({x})", "min({x}, {y})", "clamp({x}, -1.0, {c} * {c})"]
REGROUPABLE = ["{x} + gl_FragCoord.x / 16.0 + {y}", "{x} * gl_FragCoord.z * {c}",
               "gl_FragCoord.z * {x} + gl_FragCoord.z * {c}"]  # fmt: skip


@dataclass
class Varying:
    name: str
    location: int
    component: int
    width: int
    integer: bool
    length: int  # 0 if it is not an array
    qualifier: str

    def declaration(self, direction: str, vertices: str) -> str:
        scalar, vector = ("int", "ivec") if self.integer else ("float", "vec")
        kind = scalar if self.width == 1 else f"{vector}{self.width}"
        sizes = ("" if self.qualifier == "patch" else vertices) + (
            f"[{self.length}]" if self.length else ""
        )
        component = f", component = {self.component}" if self.component else ""
        return (
            f"layout(location = {self.location}{component}) "
            f"{self.qualifier} {direction} {kind} {self.name}{sizes};"
        )

    def scalars(self, vertex: str = "", index: str = "") -> list[str]:
        """Each scalar of one vertex; with `index`, only those of that element."""
        whole = self.name + ("" if self.qualifier == "patch" else vertex)
        indices = [index] if index else [str(i) for i in range(self.length)]
        vectors = [f"{whole}[{i}]" for i in indices] if self.length else [whole]
        parts = [f".{c}" for c in "xyzw"[: self.width]] if self.width > 1 else [""]
        return [vector + part for vector in vectors for part in parts]


def make_interface(rng: random.Random, producer: str, consumer: str) -> list[Varying]:
    qualifiers = [""]
    if consumer == "frag":
        qualifiers = ["", "", "", "flat", "flat", "noperspective", "centroid", "mediump"]
    elif consumer == "tese":
        qualifiers = ["", "", "patch"]
    varyings: list[Varying] = []
    location = 0
    for _ in range(rng.randint(1, 5)):
        location += rng.choice([0, 0, 1])
        qualifier, length = rng.choice(qualifiers), rng.choice([0, 0, 0, 0, 2])
        integer = (qualifier == "flat" or consumer != "frag") and rng.random() < 0.3
        component = 0
        # spirv-val refuses a component on an array of arrays.
        can_share = not length or consumer == "frag"
        while component == 0 or (can_share and component < 4 and rng.random() < 0.4):
            width = rng.randint(1, 4 - component)
            name = f"{producer}{len(varyings)}"
            varyings.append(Varying(name, location, component, width, integer, length, qualifier))
            component += width
        location += max(length, 1)
    return varyings


@dataclass
class Body:
    """The statements of a shader, and the floats that they have defined."""

    rng: random.Random
    lines: list[str] = field(default_factory=list)
    values: list[str] = field(default_factory=list)

    def define(self, expression: str, qualifier: str = "") -> str:
        name = f"t{len(self.lines)}"
        self.lines.append(f"{qualifier} float {name} = {expression};".strip())
        self.values.append(name)
        return name

    def uniform(self) -> str:
        if self.rng.random() < 0.3:
            return self.rng.choice(["0.5", "2.0", "(-1.5)", "1.0"])
        return f"{self.rng.choice(UNIFORMS)}.{self.rng.choice('xyzw')}"

    def value(self) -> str:
        """Recent values are favoured, so that several results share a source."""
        return self.rng.choice(self.values[-self.rng.choice([2, 4, 50]) :] or [self.uniform()])

    def condition(self) -> str:
        return f"{self.value()} > 0.25"

    def index(self) -> str:
        return f"int({self.uniform()} > 0.25)"

    def derive(self, operand: str = "", patterns: list[str] | None = None) -> str:
        pattern = self.rng.choice(patterns or (AFFINE if self.rng.random() < 0.75 else NONLINEAR))
        expression = pattern.format(
            x=operand or self.value(), y=self.value(), c=self.uniform(), d=self.uniform()
        )
        return self.define(expression, "precise" if self.rng.random() < 0.03 else "")

    def output_value(self, integer: bool) -> str:
        kind = self.rng.random()
        if integer:
            return "3" if kind < 0.2 else f"int({self.condition()}) * {self.rng.choice([1, 5])}"
        if kind < 0.12:
            return self.uniform()
        if kind < 0.2:
            return f"{self.uniform()} * {self.uniform()}"
        if kind < 0.25:
            return f"float({self.condition()})"
        return self.value() if kind < 0.5 else self.derive()

    def read(self, varyings: list[Varying], vertex: str = "") -> None:
        for varying in varyings:
            index = self.index() if self.rng.random() < 0.3 else ""
            for scalar in varying.scalars(vertex, index):
                if self.rng.random() < 0.8:
                    self.define(f"float({scalar})")

    def write(self, varyings: list[Varying], vertex: str = "", reread: bool = False) -> None:
        for varying in varyings:
            for scalar in varying.scalars(vertex):
                self.lines.append(f"{scalar} = {self.output_value(varying.integer)};")
            again = self.rng.choice(varying.scalars(vertex, self.index()))
            if self.rng.random() < 0.25:
                value = self.output_value(varying.integer)
                if varying.qualifier == "patch":  # Or one invocation's writes race with another's.
                    self.lines.append("barrier();")
                self.lines.append(f"if ({self.condition()}) {again} = {value};")
            elif reread and self.rng.random() < 0.2:
                self.define(f"float({again})")


def vertex_shader(body: Body, _: list[Varying], outputs: list[Varying]) -> str:
    for scalar in ["position.x", "position.y", "extra.x", "extra.y", "extra.z"]:
        body.define(scalar)
    if body.rng.random() < 0.3:
        body.define("float(gl_InstanceIndex)")
    body.write(outputs, reread=True)
    body.lines.append("gl_Position = position;")
    return "layout(location = 0) in vec4 position;\nlayout(location = 1) in vec4 extra;"


def control_shader(body: Body, inputs: list[Varying], outputs: list[Varying]) -> str:
    # All invocations write the patch, so they must agree on it.
    body.read(inputs, "[1]")
    body.write([v for v in outputs if v.qualifier == "patch"])
    body.read(inputs, "[gl_InvocationID]")
    per_vertex = [v for v in outputs if v.qualifier != "patch"]
    body.write(per_vertex[:1], "[gl_InvocationID]")
    if body.rng.random() < 0.4:
        body.lines.append("barrier();")
        body.read(per_vertex[:1], "[(gl_InvocationID + 1) % 3]")
    body.write(per_vertex[1:], "[gl_InvocationID]", reread=True)
    body.lines.append("gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;")
    body.lines += [f"gl_TessLevelOuter[{edge}] = 1.0;" for edge in range(3)]
    body.lines.append("gl_TessLevelInner[0] = 1.0;")
    return "layout(vertices = 3) out;"


def weighted_sum(corners: list[str]) -> str:
    return " + ".join(
        f"{corner} * gl_TessCoord.{c}" for corner, c in zip(corners, "xyz", strict=True)
    )


def evaluation_shader(body: Body, inputs: list[Varying], outputs: list[Varying]) -> str:
    for varying in inputs:
        if varying.qualifier == "patch" or varying.integer or body.rng.random() < 0.3:
            body.read([varying], f"[{body.rng.randrange(3)}]")
            continue
        for corners in zip(*(varying.scalars(f"[{vertex}]") for vertex in range(3)), strict=True):
            body.define(weighted_sum(list(corners)))
    body.write(outputs, reread=True)
    positions = [f"gl_in[{vertex}].gl_Position" for vertex in range(3)]
    body.lines.append(f"gl_Position = {weighted_sum(positions)};")
    return "layout(triangles, equal_spacing, ccw) in;"


def geometry_shader(body: Body, inputs: list[Varying], outputs: list[Varying]) -> str:
    looped = body.rng.random() < 0.5
    if looped:
        body.lines.append(f"for (int i = 0; i < 3 + int({body.uniform()} > 1e9); ++i) {{")
    for vertex in ["[i]"] if looped else ["[0]", "[1]", "[2]"]:
        body.read(inputs, vertex)
        body.write(outputs)
        body.lines += [f"gl_Position = gl_in{vertex}.gl_Position;", "EmitVertex();"]
    if looped:
        body.lines.append("}")
    return "layout(triangles) in;\nlayout(triangle_strip, max_vertices = 3) out;"


def fragment_shader(body: Body, inputs: list[Varying], _: list[Varying]) -> str:
    results = [body.uniform()]
    for varying in inputs:
        first = len(body.values)
        body.read([varying])
        for value in body.values[first:]:
            results.append(body.derive(value) if body.rng.random() < 0.6 else value)
            if body.rng.random() < 0.2:
                results.append(body.derive(value, REGROUPABLE))
    body.lines.append("colors[0] = colors[1] = vec4(1.0);")
    for index, result in enumerate(results):
        guard = f"if (gl_FragCoord.x > {index % 8 * 2}.0) " if body.rng.random() < 0.2 else ""
        body.lines.append(f"{guard}colors[{index % 2}][{index // 2 % 4}] += {result};")
    return "layout(location = 0) out vec4 colors[2];"


STAGES = {
    "vert": vertex_shader,
    "tesc": control_shader,
    "tese": evaluation_shader,
    "geom": geometry_shader,
    "frag": fragment_shader,
}


def generate(seed: int, stages: list[str], directory: Path) -> None:
    rng = random.Random(seed)
    inputs: list[Varying] = []
    for number, (stage, consumer) in enumerate(zip(stages, [*stages[1:], ""], strict=True)):
        outputs = make_interface(rng, stage, consumer) if consumer else []
        body = Body(rng)
        lines = [RESOURCES % (number + 1), STAGES[stage](body, inputs, outputs)]
        lines += [v.declaration("in", "" if stage == "frag" else "[]") for v in inputs]
        lines += [v.declaration("out", "[]" if stage == "tesc" else "") for v in outputs]
        lines += ["void main() {", *(f"  {line}" for line in body.lines), "}\n"]
        (directory / f"shader.{stage}").write_text("\n".join(lines))
        inputs = outputs


def commands(engine: str, stages: list[str]) -> list[list[str]]:
    steps = [["glslangValidator", "-V", f"shader.{stage}"] for stage in stages]
    if engine == "valhall":
        return [*steps, ["nrun", "-compare=interp,valhall", "-verify-each", "."]]
    linked = "linked" if engine == "vulkan" else "linked.nir"
    emit = ["-emit=spirv"] if engine == "vulkan" else []
    steps.append(["nopt", "-passes=default", *emit, "-o", linked, "."])
    if engine == "vulkan":
        steps += [["spirv-val", "--target-env", "vulkan1.3", f"linked/{s}.spv"] for s in stages]
    return [*steps, ["nrun", f"-engine={engine}", f"-against={linked}", "."]]


def check(seed: int, engine: str, directory: Path) -> bool:
    stages = PIPELINES[0 if engine == "valhall" else seed % len(PIPELINES)]
    directory.mkdir(parents=True, exist_ok=True)
    generate(seed, stages, directory)
    for command in commands(engine, stages):
        result = subprocess.run(command, cwd=directory, capture_output=True, text=True, check=False)
        if result.returncode:
            print(f"seed {seed}: in {directory}: {' '.join(command)}")
            print(result.stdout + result.stderr)
            return False
    shutil.rmtree(directory)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", dest="output", type=Path, required=True, help="a scratch directory")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument(
        "--engine",
        choices=["interp", "vulkan", "valhall"],
        default="interp",
        help="run the linked NIR, the exported SPIR-V, or the compiled code",
    )
    args = parser.parse_args()
    seeds = range(args.first, args.first + args.count)
    agreed = sum(check(seed, args.engine, args.output / f"seed{seed}") for seed in seeds)
    print(f"{agreed} of {args.count} pipelines agree")
    return int(agreed != args.count)


if __name__ == "__main__":
    sys.exit(main())
