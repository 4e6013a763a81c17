"""Stable hashes. Stored identities are made of these, so their output must never change."""

import hashlib
import json

_encode = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def digest(*parts: object) -> str:
    """Twenty hex digits that depend on the JSON values given, and on nothing else."""
    return hashlib.sha256(_encode(parts).encode()).hexdigest()[:20]


def seed_from(*parts: object) -> int:
    """A seed below 2^31, which every engine accepts."""
    return int(digest(*parts), 16) % 2**31
