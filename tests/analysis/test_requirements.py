import numpy as np

from satdyn.analysis.requirements import Requirement


def test_a_requirement_counts_problems_and_says_what_it_checks():
    needs = Requirement("a filter", per_class=2, total=3)
    wrong = np.array([True, True, False, False])
    assert needs.met(wrong, np.array(list("abbc")))
    assert not needs.met(wrong, np.array(list("abab")))
    assert not needs.met(wrong, np.array(list("aabc")))
    assert not needs.met(wrong[:0], np.array([]))
    assert str(needs) == "a filter needs 3 problems, 2 with a wrong trace and 2 with a correct one"
