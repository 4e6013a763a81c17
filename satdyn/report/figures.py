"""Save each plot as PDF and PNG."""

import re
import warnings
from pathlib import Path

from matplotlib.figure import Figure

from satdyn.files import remove_stale, replacing, take_name

DPI = 200
# With the metadata of each. Without a date, the same figure gives the same bytes.
_FORMATS = {"png": {}, "pdf": {"CreationDate": None}}


class Gallery:
    """The figures/ folder of one report."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._stems: set[str] = set()

    def save(self, name: str, figure: Figure) -> tuple[str, bytes]:
        """Returns the stem of its files, and the PNG."""
        stem = self._stem(name)
        with warnings.catch_warnings():
            # A name in a script that the font lacks shows as boxes here, and whole in the tables.
            warnings.filterwarnings("ignore", "Glyph .* missing")
            for suffix, metadata in _FORMATS.items():
                with replacing(self._folder / f"{stem}.{suffix}") as partial:
                    figure.savefig(partial, format=suffix, dpi=DPI, metadata=metadata)
        return stem, (self._folder / f"{stem}.png").read_bytes()

    def remove_stale(self) -> None:
        """Delete the last report's figures that this one lacks, and nothing of the user's."""
        paths = (path for suffix in _FORMATS for path in self._folder.glob(f"*.{suffix}"))
        remove_stale(self._folder / ".written", self._stems, {path: path.stem for path in paths})

    def _stem(self, name: str) -> str:
        """Safe on every file system, and distinct even where case is ignored."""
        base = re.sub(r"[^a-z0-9_]+", "-", name.lower())[:100].strip("-") or "figure"
        return take_name(base, self._stems)
