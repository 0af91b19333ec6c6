"""Holds nmc against Mesa's test cases, encodings, listings and statistics."""

import json
import lzma
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

FIGURES = "instrs cycles alu fma cvt sfu v t ls code_size threads registers uniforms"


def nmc(*args: str, data: bytes = b"") -> bytes:
    run = subprocess.run(["nmc", *args], input=data, stdout=subprocess.PIPE, check=True)
    return run.stdout


def significant_lines(text: str) -> list[str]:
    return [line for line in text.splitlines() if line and not line.startswith("#")]


def check_encodings(cases: str) -> int:
    """Each line is eight bytes and their text; both directions must be exact."""
    lines = significant_lines(cases)
    words = [bytes.fromhex(line[:23]) for line in lines]
    texts = [line[23:].strip() for line in lines]
    code = nmc("-assemble", "-", data="\n".join(texts).encode())
    listing = nmc("-disassemble", "-", data=b"".join(words)).decode().splitlines()
    assert len(code) == 8 * len(lines) and len(listing) == len(lines)
    for index, (word, text) in enumerate(zip(words, texts, strict=True)):
        assert code[8 * index : 8 * index + 8] == word, text
        assert listing[index].strip() == text, (listing[index], text)
    return len(lines)


def check_refusals(cases: str) -> int:
    lines = significant_lines(cases)
    for line in lines:
        command = ["nmc", "-assemble", "-"]
        run = subprocess.run(command, input=line.encode(), capture_output=True, check=False)
        assert run.returncode == 1 and b"error" in run.stderr, line
    return len(lines)


def check_listings(peer: Path) -> int:
    """Mesa's code must give Mesa's figures. Prints what the checker finds in it."""
    expected = {}
    for line in (peer / "baseline.jsonl").read_text().splitlines():
        record = json.loads(line)
        for program in record["valhall"]:
            expected[record["pipeline"], program["name"]] = program
    with tempfile.TemporaryDirectory() as directory:
        with tarfile.open(peer / "listings.tar.xz") as archive:
            archive.extractall(directory)
        files = sorted(Path(directory).rglob("*.s"))
        report = nmc("-report=jsonl", *map(str, files)).decode()
        for file in files:
            run = subprocess.run(["nmc", "-check", file], capture_output=True, check=False)
            print(run.stderr.decode(), end="")
    for file, line in zip(files, report.splitlines(), strict=True):
        (ours,) = json.loads(line)["executables"]
        theirs = expected["/".join(file.parts[-3:-1]), file.stem]
        assert ours["name"] == theirs["name"], file
        for figure in FIGURES.split():
            assert ours[figure] == theirs[figure], (file, figure, ours, theirs)
    return len(files)


def main(shared: Path) -> None:
    reference = shared / "reference" / "valhall"
    encodings = lzma.decompress((shared / "peer" / "encodings.txt.xz").read_bytes())
    print("cases:", check_encodings((reference / "assembler-cases.txt").read_text()))
    print("encodings:", check_encodings(encodings.decode()))
    print("refusals:", check_refusals((reference / "negative-cases.txt").read_text()))
    print("listings:", check_listings(shared / "peer"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
