// The style and behaviour of the HTML report.

#ifndef NIR_LIB_REPORTS_HTMLASSETS_H
#define NIR_LIB_REPORTS_HTMLASSETS_H

namespace nir {

constexpr const char *HtmlStyle = R"(
:root { color-scheme: light dark; --accent: #d9730d; }
body { font: 14px system-ui, sans-serif; margin: 1.5em; }
h2 { border-top: 1px solid #8886; margin-top: 1.5em; padding-top: 1em; }
nav a { margin-right: 1em; }
pre, table { font: 12px ui-monospace, monospace; }
table { border-collapse: collapse; }
th { background: Canvas; position: sticky; text-align: left; top: 0; }
td, th { padding: 0 .6em; white-space: pre; tab-size: 4; }
.number { opacity: .75; text-align: right; }
.columns { display: flex; flex-wrap: wrap; gap: 1em; }
.pane { border: 1px solid #8886; flex: 1 1 30em; max-height: 70vh;
        overflow: auto; position: relative; }
.pane table { width: 100%; }
tr[data-line] { cursor: pointer; }
tr[style] { background: rgb(217 115 13 / var(--heat)); }
tr.selected { background: rgb(60 130 240 / .35); }
.peak { color: var(--accent); font-weight: bold; opacity: 1; }
svg { border: 1px solid #8886; height: 7em; width: 100%; }
svg polygon { fill: rgb(60 130 240 / .5); }
svg line { stroke: var(--accent); stroke-dasharray: 4; vector-effect: non-scaling-stroke; }
)";

/// Clicking a line of source or code selects both, and scrolls to the other.
constexpr const char *HtmlScript = R"(
document.addEventListener("click", (event) => {
  const clicked = event.target.closest("tr[data-line]");
  if (!clicked) return;
  for (const pane of clicked.closest("section").querySelectorAll(".pane")) {
    for (const row of pane.querySelectorAll("tr[data-line]"))
      row.classList.toggle("selected", row.dataset.line === clicked.dataset.line);
    const first = pane.querySelector(".selected");
    if (first && !pane.contains(clicked))
      pane.scrollTop = first.offsetTop - pane.clientHeight / 3;
  }
});
)";

} // namespace nir

#endif // NIR_LIB_REPORTS_HTMLASSETS_H
