"""Copies a file as a Windows editor might save it: with a byte-order mark, CRLF, tabs
and no final newline."""

import re
import sys
from pathlib import Path

text = Path(sys.argv[1]).read_text().rstrip("\n")
text = re.sub(r"(?m)^ +", "\t", text).replace("\n", "\r\n")
Path(sys.argv[2]).write_bytes(text.encode("utf-8-sig"))
