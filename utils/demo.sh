#!/usr/bin/env bash
# Builds NIRKit, then links and compiles the example pipeline.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."
utils/build.sh

show() {
  printf '\n$ %s\n' "$*"
  "$@"
}

example=docs/examples/lit-sphere
show build/bin/nopt -passes=opt-varyings,dce -pass-remarks "$example"
show build/bin/nllc -mcpu=valhall "$example"
show build/bin/nllc -report=text "$example"
