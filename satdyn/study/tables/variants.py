"""Labels that keep apart what was made under different settings."""

import json
import re
from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import Any, TypeVar

from satdyn.hashing import digest

Key = TypeVar("Key", bound=Hashable)
Settings = Mapping[str, Any]

_ABSENT = "default"


def name_variants(
    variants: Mapping[Key, tuple[str, Settings | None]], *, absence_differs: bool = True
) -> dict[Key, str]:
    """Label each (name, settings) with the settings on which those of one name differ.

    Settings of None belong to ingested rows. Without `absence_differs`, a setting that one
    variant lacks does not apply to it, as level 3's shape does not to level 2.
    """
    by_name: dict[str, dict[Key, Settings | None]] = defaultdict(dict)
    for key, (name, settings) in variants.items():
        by_name[name][key] = settings
    labels = {}
    for name, members in by_name.items():
        known = [settings for settings in members.values() if settings is not None]
        differing = [
            setting
            for setting in sorted({setting for settings in known for setting in settings})
            if len({_show(s, setting) for s in known if absence_differs or setting in s}) > 1
        ]
        for key, settings in members.items():
            if settings is None:
                notes = ["ingested"] if known else []
            else:
                shown = (s for s in differing if absence_differs or s in settings)
                notes = [f"{setting}={_show(settings, setting)}" for setting in shown]
            labels[key] = f"{name} ({', '.join(notes)})" if notes else name
    return labels


def _show(settings: Settings, setting: str) -> str:
    if setting not in settings:
        return _ABSENT
    value = settings[setting]
    text = value if isinstance(value, str) else json.dumps(value, sort_keys=True)
    if re.fullmatch(r"[0-9a-f]{20,}", text):
        return text[:8]
    return text if len(text) <= 48 and text.isprintable() else f"#{digest(value)[:8]}"
