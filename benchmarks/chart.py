"""Draw the three side-by-side comparisons: chart.py RESULTS PICTURE"""

import json
import sys
from pathlib import Path

import matplotlib.pyplot as plt

PANELS = {
    "engine": ("The engine on the ladder", "MLIR 19"),
    "command": ("The whole command", "fastest peer"),
    "large": ("Large models", "cp"),
}


def main(results: Path, picture: Path) -> None:
    figure, panels = plt.subplots(1, len(PANELS), figsize=(12, 4), layout="constrained")
    for axes, (part, (title, peer)) in zip(panels, PANELS.items(), strict=True):
        rows = json.loads((results / f"{part}.json").read_text(encoding="utf-8"))
        for side, (label, colour) in enumerate([("regraft", "#1f6fb2"), (peer, "#b5b5b5")]):
            places = [index + 0.4 * side - 0.2 for index in range(len(rows))]
            bars = axes.barh(places, [row[side] for row in rows.values()], 0.4, color=colour, label=label)
            axes.bar_label(bars, fmt="{:,.0f}", padding=2, fontsize=8)
        axes.set_yticks(range(len(rows)), list(rows))
        axes.set(title=title, xlabel="milliseconds", ylim=(len(rows) - 0.5, -0.5))
        axes.margins(x=0.15)
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False, loc="upper right")
    figure.savefig(picture, dpi=100)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
