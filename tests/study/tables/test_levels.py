import pytest

from satdyn import load
from tests.commands import ingest_rows, satdyn


def rows_of(sizes, model="m", level=1):
    return [
        {"model": model, "level": level, "formula": [list(range(1, n + 1))], "response": str(sizes)}
        for n in sizes
    ]


@pytest.mark.parametrize(
    ("sources", "levels"),
    [
        ([[2], [9]], ["1 (2 vars)", "1 (9 vars)"]),
        ([[2, 4], [4, 9]], [1]),
        ([[2], [9], [2, 9]], [1]),
    ],
)
def test_a_level_is_split_where_no_size_links_its_sources(tmp_path, sources, levels):
    study = tmp_path / "study"
    for sizes in sources:
        ingest_rows(study, rows_of(sizes), "task=sat", "analyze=false")
    satdyn("analyze", f"study={study}", "report=false")
    results = load(study).results
    assert list(results["frontier"]["level"]) == levels
    assert results["gaps"]["remedy"].str.contains("satdyn.branch study=STUDY model=").any()


def test_a_split_level_is_still_chosen_by_its_name(tmp_path):
    study, part = tmp_path / "study", tmp_path / "part"
    others = [*rows_of([3], model="whole"), *rows_of([4], level=2)]
    for rows in (rows_of([2]), rows_of([9]) + others):
        ingest_rows(study, rows, "task=sat", "analyze=false")
    satdyn("analyze", f"study={study}", f"output={part}", "only.level=1", "report=false")
    assert sorted(load(part).rollouts["stratum"]) == ["1", "1 (2 vars)", "1 (9 vars)"]
