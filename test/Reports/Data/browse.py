"""Opens an HTML report in Chromium, clicks a source line, and prints what the page then holds."""

import html
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

PROBE = """<pre id="probe"></pre><script>
const section = [...document.querySelectorAll("section")]
  .find((s) => s.querySelector("h2").textContent === "fragment");
const rows = (selector) => [...section.querySelectorAll(selector)];
rows(".source tr").find((row) => row.textContent.includes("albedo = ")).click();
const [source, code] = rows(".pane").map((pane) => pane.getBoundingClientRect());
document.getElementById("probe").textContent = [
  "title: " + document.title,
  "injected: " + document.querySelectorAll("b, img").length,
  "requests: " + performance.getEntriesByType("resource").length,
  "side by side: " + (source.right <= code.left && source.top === code.top),
  "plot: " + (section.querySelector("polygon").getBBox().height > 0),
  ...rows(".selected").map((row) => "selected: " + row.textContent.trim()),
  document.getElementById("varyings").innerText,
].join("\\n");
</script>"""

with tempfile.TemporaryDirectory() as directory:
    page = Path(directory, "page.html")
    page.write_text(Path(sys.argv[1]).read_text() + PROBE)
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync dump-dom window-size=1400,900"
    flags += " no-sandbox" * (os.geteuid() == 0)
    command = ["chromium", *(f"--{flag}" for flag in flags.split())]
    command += [f"--user-data-dir={directory}/profile", page.as_uri()]
    dom = subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL, timeout=120)
print(html.unescape(re.search(r'<pre id="probe">(.*?)</pre>', dom, re.DOTALL)[1]))
