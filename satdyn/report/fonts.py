"""A small cut of matplotlib's font, for the characters that nearly all figures use.

A PDF embeds the glyphs that it needs, and picking them out of the whole font takes as long as
drawing the figure. The whole font still supplies any other character.
"""

import atexit
import shutil
import string
import tempfile
from functools import cache
from pathlib import Path

from fontTools import subset
from matplotlib import font_manager, get_data_path

_WHOLE, _SMALL = "DejaVu Sans", "Satdyn Sans"
_CHARACTERS = string.printable + "−–≥≤…“”’·×"
# The records of a font's family, its full name and its PostScript name.
_NAMES = {1: _SMALL, 4: _SMALL, 6: _SMALL.replace(" ", "")}
_LICENCE = (0, 13, 14)


@cache
def families() -> list[str]:
    """The fonts to try, in order. The small one's file lasts as long as this process."""
    options = subset.Options(name_IDs=[*_NAMES, 2, *_LICENCE], notdef_outline=True)
    options.drop_tables += ["FFTM", "GDEF", "GPOS", "GSUB", "MATH"]
    folder = tempfile.mkdtemp(prefix="satdyn-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    path = Path(folder, "small.ttf")
    whole = Path(get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
    with subset.load_font(str(whole), options) as font:
        cutter = subset.Subsetter(options)
        cutter.populate(text=_CHARACTERS)
        cutter.subset(font)
        for record in font["name"].names:
            record.string = _NAMES.get(record.nameID, record.string)
        font.save(path)
    font_manager.fontManager.addfont(path)
    return [_SMALL, _WHOLE]
