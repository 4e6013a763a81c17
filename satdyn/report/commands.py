"""Make the commands that a message suggests apply to the study at hand."""

import os
import re
import shlex
from pathlib import Path

_COMMAND = re.compile(r"python -m satdyn\.\w+\b(?! study=)")


def study_key(study: Path) -> str:
    """Relative to the working folder, since a report that is mailed should not show the home's."""
    try:
        path = os.path.relpath(study)
    except ValueError:
        # It is on another of Windows's drives.
        path = str(study)
    # These would be read as a missing value, or as quoted text.
    if path == "null" or path[0] in "'\"":
        path = os.path.join(os.curdir, path)
    return f"study={shlex.quote(path)}"


def with_study(text: str, study: Path) -> str:
    """Each `python -m satdyn.COMMAND` gains `study=`, unless that is its first key already."""
    return _COMMAND.sub(lambda command: f"{command[0]} {study_key(study)}", text)
