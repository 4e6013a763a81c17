import json
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from satdyn.backends.openai.connection import Connection

KEY = "sk-proj-Zq81/Lm4xT+7vBn2Kd9RwY5hC3"


def sanitise(text, key=KEY):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("A_KEY", key)
        return Connection("http://localhost/v1", "A_KEY", 1).sanitise(text)


@given(st.integers(0, len(KEY) - 6), st.integers(6, len(KEY)), st.integers(0, 2100))
def test_no_part_of_the_key_is_shown_wherever_it_stands(start, length, padding):
    shown = sanitise("." * padding + f" bad key '{KEY[start : start + length]}', sorry")
    assert not any(KEY[at : at + 4] in shown for at in range(len(KEY) - 3))


@pytest.mark.parametrize(
    "form",
    [
        KEY[:-1],
        KEY[-4:],
        KEY.upper(),
        quote(KEY, safe=""),
        json.dumps(KEY).replace("/", "\\/")[1:-1],
        f"sk-{'*' * 20}{KEY[-4:]}",
        f"{KEY[:5]}...{KEY[-4:]}",
        f"…{KEY[-4:]}",
    ],
)
def test_a_key_that_is_cut_escaped_or_masked_is_hidden(form):
    assert sanitise(f"Wrong key: {form} given") == "Wrong key: [key] given"


def test_a_short_key_leaves_other_words_alone():
    assert sanitise("max_tokens exceeds x; key=x", "x") == "max_tokens exceeds [key]; [key]"
