"""The colours, markers and fonts of every figure."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import cycle

import matplotlib.style
from matplotlib.colors import to_hex

from satdyn.report import fonts
from satdyn.tasks.contract import Outcome

# Okabe and Ito's colours, then some of Paul Tol's. Both sets suit colour-blind readers.
BLUE, VERMILION, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PURPLE, SKY, YELLOW = "#CC79A7", "#56B4E9", "#F0E442"
INDIGO, WINE, OLIVE = "#332288", "#882255", "#999933"
PALETTE = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, INDIGO, WINE, OLIVE, YELLOW)
INK, GREY, SILVER, FAINT = "#222222", "#8A8A8A", "#C4C4C4", "#E4E4E4"
MARKERS = ("o", "s", "^", "D", "v", "P", "X")

CORRECT, WRONG = BLUE, VERMILION


@dataclass(frozen=True)
class Mark:
    """How one series looks. One without a name stays out of the legend."""

    name: str = ""
    colour: str = BLUE
    marker: str = "o"
    line: str = "-"
    hollow: bool = False


OUTCOMES: Mapping[str, Mark] = {
    Outcome.CORRECT.value: Mark("correct", CORRECT),
    Outcome.WRONG.value: Mark("wrong", WRONG),
    Outcome.TRUNCATED.value: Mark("truncated or looping", ORANGE),
    Outcome.FORMAT.value: Mark("format failure", GREY),
}

_SETTINGS = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.labelsize": 8,
    "figure.labelsize": 8,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "legend.fontsize": 7.5,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "axes.prop_cycle": f"cycler(color={PALETTE})",
    # Fixed, or each drawing would measure every title against its axes.
    "axes.titley": 1.0,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "grid.color": FAINT,
    "grid.linewidth": 0.6,
    "lines.linewidth": 1.3,
    "lines.markersize": 4,
    # Publishers refuse matplotlib's default Type 3 fonts.
    "pdf.fonttype": 42,
}


def house_style() -> AbstractContextManager[None]:
    """The settings under which the page builds and saves figures. The caller's own come back."""
    return matplotlib.style.context(["default", _SETTINGS, {"font.family": fonts.families()}])


def ramp(share: float) -> str:
    """A colour from light at 0 to dark at 1."""
    return to_hex(matplotlib.colormaps["viridis_r"](share))


def role_colours(roles: Sequence[str], coarse: Mapping[str, str]) -> dict[str, str]:
    """Colours for a tagger's fine and coarse roles. A name in both views keeps one colour."""
    merged = dict.fromkeys(coarse[role] for role in roles)
    ordered = [*(name for name in merged if name in roles), *roles]
    # "other" is grey, so that the named roles stand out.
    fine = dict(zip(dict.fromkeys(role for role in ordered if role != "other"), cycle(PALETTE)))
    fine |= {role: SILVER for role in roles if role == "other"}
    return {coarse[role]: fine[role] for role in reversed(roles)} | fine
