import matplotlib
import pandas as pd
from matplotlib.figure import Figure

from satdyn.report import charts, style
from satdyn.report.figures import Gallery
from tests.synthetic import tagger


def test_names_are_safe_and_distinct_and_only_our_stale_figures_go(tmp_path):
    first = Gallery(tmp_path)
    stems = [first.save(name, Figure((1, 1)))[0] for name in ("../a/B", "a b")]
    first.remove_stale()
    assert stems == ["a-b", "a-b-2"]
    (tmp_path / "mine.png").touch()
    second = Gallery(tmp_path)
    second.save("a b", Figure((1, 1)))
    second.remove_stale()
    assert {path.name for path in tmp_path.glob("*.p*")} == {"a-b.png", "a-b.pdf", "mine.png"}


def test_users_names_stay_text_and_their_settings_come_back(tmp_path):
    name = r"_m $\bad^$ 模型"
    with matplotlib.rc_context({"text.usetex": True}):
        with style.house_style():
            rows = pd.DataFrame({"model": [name], "value": [1.0]})
            panel = charts.Panel(name, rows, "value", charts.Scale(name))
            figure = charts.dots([panel], "model", "model", charts.palette([name]))
            Gallery(tmp_path).save("figure", figure)
        assert matplotlib.rcParams["text.usetex"]
    assert [text.get_text() for text in figure.legends[0].texts] == [r"_m \$\bad^\$ 模型"]


def test_every_role_has_a_colour_of_its_own_in_both_views():
    colours = style.role_colours(tagger().roles, tagger().coarse)
    for view in (tagger().roles, tagger().coarse_roles):
        assert len({colours[role] for role in view}) == len(view)
