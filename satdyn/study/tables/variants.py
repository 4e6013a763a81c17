"""Display names that keep apart what was made under different settings."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import orjson

from satdyn.errors import UserError
from satdyn.hashing import digest
from satdyn.study.records import Plan, Rollout

Settings = Mapping[str, Any]

_ABSENT = "default"


def variant_key(name: str, settings: Settings | None) -> str:
    """A name and its settings as one table cell. Ingested rows have settings of None."""
    return orjson.dumps([name, settings], option=orjson.OPT_SORT_KEYS).decode()


def setup_key(record: Rollout | Plan) -> str:
    """The variant key of its model."""
    return variant_key(record.model, record.setup.variant() if record.setup else None)


def variant_name(key: str) -> str:
    return str(orjson.loads(key)[0])


def variant_settings(key: str) -> Settings | None:
    settings: Settings | None = orjson.loads(key)[1]
    return settings


def with_setting(key: str, setting: str, value: str | int) -> str:
    name, settings = orjson.loads(key)
    return variant_key(name, {**(settings or {}), setting: value})


def name_variants(keys: Iterable[str], *, absence_differs: bool = True) -> dict[str, str]:
    """For each key, its name with the settings on which the variants of that name differ.

    Without `absence_differs`, a setting that one variant lacks does not apply to it, as level 3's
    shape does not to level 2.
    """

    def applies(setting: str, settings: Settings) -> bool:
        return absence_differs or setting in settings

    by_name: dict[str, dict[str, Settings | None]] = defaultdict(dict)
    for key in set(keys):
        name, settings = orjson.loads(key)
        by_name[name][key] = settings
    names = {}
    for name, variants in by_name.items():
        known = [settings for settings in variants.values() if settings is not None]
        differing = [
            setting
            for setting in sorted(set().union(*known))
            if len({_show(each, setting) for each in known if applies(setting, each)}) > 1
        ]
        for key, settings in variants.items():
            if settings is None:
                notes = ["ingested"] if known else []
            else:
                notes = [f"{s}={_show(settings, s)}" for s in differing if applies(s, settings)]
            names[key] = f"{name} ({', '.join(notes)})" if notes else name
    return names


def labels_meant(value: str, labels: Collection[str]) -> list[str]:
    """What a user means by a value: that label, or else each variant of that name."""
    return [value] if value in labels else [x for x in labels if x.startswith(f"{value} (")]


def no_match(key: str, value: str, labels: Iterable[str], what: str = "The study has") -> UserError:
    return UserError(f"{key}={value} matches nothing. {what}: {'; '.join(labels) or 'none'}.")


def _show(settings: Settings, setting: str) -> str:
    if setting not in settings:
        return _ABSENT
    value = settings[setting]
    text = value if isinstance(value, str) else json.dumps(value, sort_keys=True)
    if re.fullmatch(r"[0-9a-f]{20,}", text):
        return text[:8]
    return text if len(text) <= 48 and text.isprintable() else f"#{digest(value)[:8]}"
