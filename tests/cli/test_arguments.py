import pytest

from satdyn.cli.composer import Composer


@pytest.mark.parametrize("text", ["By A, B (2025).", "Smith's: https://x.org/a?b=1", "2025"])
def test_a_sentence_needs_no_quotes_of_hydras(text):
    assert Composer("export", [f"credit={text}"], False, None).job_config().credit == text
