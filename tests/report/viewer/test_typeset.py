import random

import pytest

from satdyn.report.viewer.typeset import Typesetter


def formulas(text):
    return Typesetter().formulas(text)


def test_a_formula_becomes_a_tree():
    square = ["msup", ["mi", "x"], ["mn", "2"]]
    assert formulas(r"So $x^2$, or \[x^2\].") == {
        "$x^2$": ["math", square],
        r"\[x^2\]": ["math", {"display": "block"}, square],
    }


@pytest.mark.parametrize(
    "source",
    [
        "$ a + b $",
        "$$\na\n$$",
        r"\( f(a) \)",
        r"\[ \begin{cases} a \\[2pt] b \end{cases} \]",
        r"\boxed{\frac{\sqrt{3}}{2}}",
        r"\begin{align} a &= b \\ c &= d \end{align}",
        r"$50\%$",
    ],
)
def test_each_way_to_write_one_is_found(source):
    assert list(formulas(f"It costs $5 in all.\nThen {source} follows.")) == [source]


@pytest.mark.parametrize(
    "text",
    [
        "It costs $5, or $6 with tax, or $7-$8.",
        r"\$a\$",
        "$a\nb$",
        "$50% of x$",
        r"$\phantom{not} a$",
        r"$\def\a{1} \a$",
        r"$\cancel{a}$",
        r"$\eqref{a}$",
        r"$\frac{a$",
        "$\\text{\x0c}\x00$",
        "$" + "\\sqrt" * 390 + " a$",
        "$$" + "a+" * 1000 + "$$",
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_what_would_be_lost_or_changed_stays_as_written(text):
    assert formulas(text) == {}


def test_a_model_chooses_no_colour_or_great_space():
    (tree,) = formulas(r"$\color{white} a \hspace{999em} b$").values()
    assert "{" not in str(tree)


def test_no_jumble_of_latex_raises():
    words = r"$ $$ \( \) \[ \] { } ^ _ & \\ ' a 1 é 😀 \frac \sqrt [ ] \left \right ( ) \text \not"
    words += r" \begin{align} \end{align} \begin{array} \end{array} \limits \boxed \over \big"
    rng, typesetter = random.Random(0), Typesetter()
    jumbles = ("".join(rng.choices(words.split(), k=rng.randint(1, 8))) for _ in range(5000))
    assert sum(bool(typesetter.formulas(f"$${jumble}$$")) for jumble in jumbles) > 100
