from satdyn.study.records import Failure, ParseSettings
from satdyn.study.store import Store
from tests.study.records import index_of, rollout


def test_the_earliest_rollout_and_the_latest_settings_count(tmp_path):
    for features in (["early"], ["late"]):
        Store(tmp_path).add([ParseSettings(features=features)])
    index = index_of(tmp_path, rollout(response="late", time=2), rollout(response="early", time=1))
    assert [each.response for each in index.rollouts()] == ["early"]
    assert index.parse_settings.features == ["late"]


def test_a_failure_counts_only_while_its_rollout_is_missing(tmp_path):
    failures = [Failure(id=name, cause="timeout") for name in ("done", "missing")]
    assert list(index_of(tmp_path, rollout("done"), *failures).failures) == ["missing"]
