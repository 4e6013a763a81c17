import pytest

from satdyn.errors import UserError
from satdyn.tasks.registry import make_family


def test_a_family_is_named_after_its_class_unless_it_has_a_name():
    config = {"_target_": "satdyn.tasks.sat.family:Sat"}
    assert make_family(config).name == "sat"
    assert make_family(config | {"name": "mine"}).name == "mine"


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        (None, "Name the family's class"),
        ("no_such_module.Family", "failed to load: ModuleNotFoundError"),
        ("pathlib.Path", "not a subclass of Family"),
        ("satdyn.tasks.contract.Family", "lacks fields, grade, problems"),
    ],
)
def test_a_target_that_is_no_family_is_refused(target, cause):
    with pytest.raises(UserError, match=cause):
        make_family({"_target_": target})
