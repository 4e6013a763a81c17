import pytest

from satdyn.traces.labels import label_score

FULL = '{"move": "backtrack", "continue": 20, "stall": 15, "backtrack": 60, "exit": 5}'


@pytest.mark.parametrize(
    ("reply", "score"),
    [
        (FULL, 60),
        (f"Here it is:\n```json\n{FULL}\n```", 60),
        (f'<think>"backtrack": 5, perhaps</think>{FULL}', 60),
        ('{"move": "continue", "continue": 99, "stall": 0, "backtrack": 1, "exit": 0}', 1),
        ('{"move": "continue", "continue": 100, "stall": 0, "backtrack": 0, "exit": 0}', 0),
        ('{"confidence": {"continue": 0.2, "stall": 0.1, "backtrack": 0.7, "exit": 0}}', 70),
        ("{continue: 0, stall: 0, backtrack: 1, exit: 0}", 100),
        ("**Continue**: 55%\n**Backtrack**: 45%", 45),
        ('{"move": "stall", "continue": 30, "stall": 40, "backtrack": "25", "ex', 25),
    ],
)
def test_readable(reply, score):
    assert label_score(reply) == score


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "The line is a backtrack.",
        '{"move": "continue", "continue": 100}',
        '{"continue": 10, "stall": 5, "backtrack": 8',
        '{"continue": 1, "stall": 1, "backtrack": 1, "exit": 1}',
        '{"backtrack": 1}',
        '{"backtrack": null}',
        '{"backtrack": NaN}',
        '{"backtrack": 2e3}',
        '{"backtrack": 250}',
        '{"backtrack": -5}',
        FULL + FULL.replace("60", "30"),
        f"<think>It could be {FULL}",
    ],
)
def test_unreadable_is_missing(reply):
    assert label_score(reply) is None
