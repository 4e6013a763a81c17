from satdyn.report.export import methods
from tests.synthetic import from_traces


def test_the_methods_say_whose_levels_a_pilot_chose():
    corpus = from_traces([{"model": "a", "run_id": "1"}, {"model": "b", "run_id": "2"}])
    (sentence,) = methods.pilots(corpus, {"2"})
    assert sentence.startswith("For b, a pilot")
    assert not list(methods.pilots(corpus, set()))
