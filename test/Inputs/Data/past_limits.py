"""Writes a .nir file past each limit into the current directory."""

from pathlib import Path


def shader(name, body, declarations=""):
    Path(f"{name}.nir").write_text(
        f"shader compute {{\nimpl main {{\n{body}\n}}\n{declarations}}}\n"
    )


shader("nesting", "scope {" * 40_000 + "}" * 40_000)
loop = "loop {{ @barrier 1 %c{0} = @elect if %c{0} {{ break }}\n"
shader("loops", "".join(map(loop.format, range(1024))) + "}" * 1024)
shader("type-depth", "", "decl_var private uint" + "[1]" * 300 + " v\n")
shader("variable", "", "decl_var shared uint[1024][1025] v\n")
shader("instructions", "@barrier " * 2_100_000)

doubling = [f"impl f{n} {{ call f{n + 1} () call f{n + 1} () }}\n" for n in range(60)]
shader("call-tree", "call f0 ()", "".join(doubling) + "impl f60 { @barrier }\n")

deepening = [
    f"impl f{n} {{ {'loop {' * 100} call f{n + 1} () {'break }' * 100} }}\n" for n in range(400)
]
shader("inlined-nesting", "call f0 ()", "".join(deepening) + "impl f400 { @barrier }\n")

Path("locations.nir").write_text(
    "shader vertex { decl_var shader_out vec4[257] v (location=0) impl main {} }"
)
