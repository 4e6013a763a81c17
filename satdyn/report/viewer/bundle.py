"""The viewer's style and script, for the page to inline."""

from importlib.resources import files

# They share one scope, in this order.
_SCRIPTS = (
    *("dom", "data", "address", "search", "math", "list"),
    *("strip", "notes", "text", "facts", "panes", "moves", "main"),
)


def css() -> str:
    return _read("viewer.css")


def script() -> str:
    return "\n".join(['"use strict";', *(_read(f"{name}.js") for name in _SCRIPTS)])


def _read(name: str) -> str:
    return (files("satdyn.report.viewer") / "assets" / name).read_text(encoding="utf-8")
