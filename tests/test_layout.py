"""The rules of docs/architecture.md that lint-imports does not check."""

import tomllib
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

ROOT = Path(__file__).parents[1]
FOLDERS = sorted({path.parent for path in (ROOT / "satdyn").rglob("*.py")})


def test_no_folder_holds_more_than_14_modules():
    sizes = {folder.name: len(list(folder.glob("*.py"))) for folder in FOLDERS[1:]}
    assert {name: size for name, size in sizes.items() if size > 14} == {}


def test_no_files_import_each_other_in_a_circle():
    graph = grimp.build_graph("satdyn", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    # Raises CycleError, which names the circle.
    assert set(TopologicalSorter(imports).static_order()) == graph.modules


def test_the_wheel_lists_every_package():
    """The list cannot be automatic, because conf/ lies outside the package."""
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = {".".join(folder.relative_to(ROOT).parts) for folder in FOLDERS}
    assert set(listed) == found | {"satdyn.conf"}
