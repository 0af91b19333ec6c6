import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

scratch, *pipelines = sys.argv[1:]


def run(*command, stdin=None):
    return subprocess.check_output(command, input=stdin)


def check(number, pipeline):
    linked = Path(scratch, f"{number}.nir")
    run("nopt", "-passes=opt-varyings,dce", pipeline, "-o", linked)
    assert run("nopt", linked) == linked.read_bytes(), pipeline
    run("nllc", "-verify-each", linked)

    assembled = run("nmc", "-assemble", "-filetype=obj", "-", stdin=run("nllc", pipeline))
    assert assembled == run("nllc", "-filetype=obj", pipeline), pipeline


with ThreadPoolExecutor(2) as pool:
    print(len(list(pool.map(check, range(len(pipelines)), pipelines))), "pipelines")
