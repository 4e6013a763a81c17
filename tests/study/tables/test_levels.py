import json

from satdyn import load
from tests.commands import satdyn


def test_two_sources_level_1_is_one_level_only_if_they_share_a_size(tmp_path):
    study, sizes = f"study={tmp_path}/study", {"a": {1: 2, 2: 4}, "b": {1: 9, 2: 4}}
    for source, by_level in sizes.items():
        rows = [
            {"model": "m", "level": level, "formula": [list(range(1, n + 1))], "response": source}
            for level, n in by_level.items()
        ]
        (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
        keys = [f"input={tmp_path}/rows.jsonl", "task=sat", f"analyze={source == 'b'}"]
        satdyn("ingest", study, *keys, "report=false")
    results = load(tmp_path / "study").results
    assert list(results["frontier"]["level"]) == ["1 (2 vars)", "1 (9 vars)", "2"]
    assert results["gaps"]["remedy"].str.contains("satdyn.branch study=STUDY model=").any()
