import random
import re
import string

import pandas as pd
import pytest

from satdyn.report.contract import Table
from satdyn.report.export import latex
from satdyn.report.export.escaping import escape
from tests.latex import compile_document

HOSTILE = [
    r"\input{missing}",
    r"\end{tabular}\end{table}",
    r"a&b_c#d%e$f^g~h{i",
    "[3pt] *",
    "*",
    "^^5cundefined",
    "a\n\nb\x00\x7f\u202e",
    "模型 Модель 🙂 é ñ ß Ω ≥ ą",
    "x" * 600,
    '"a" <b> |c| --d `e` !` ?`',
]


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("Qwen3_8B & 50%", r"Qwen3\_8B \& 50\%"),
        (r"\par", r"\textbackslash{}par"),
        ("a--b", "a-{}-b"),
        ("cafe\u0301 −3", r"caf\'{e} $-$3"),
        ("模", "{[}U+6A21]"),
    ],
)
def test_text_is_escaped(text, written):
    assert escape(text) == written


def test_any_text_compiles_in_a_document_with_no_package(tmp_path):
    rng = random.Random(0)
    alphabet = string.printable + "".join(map(chr, [*range(0x80, 0x400), *range(0x2010, 0x2030)]))
    drawn = ["".join(rng.choices(string.punctuation + " a", k=12)) for _ in range(60)]
    texts = [*HOSTILE, *drawn, *(alphabet[at : at + 30] for at in range(0, len(alphabet), 30))]
    texts.append("×·±≤≥≈≠→←∞¬∨∧◆²³")
    frame = pd.DataFrame({HOSTILE[2]: texts, "[n]": range(len(texts)), "": None})
    floats = latex.table(Table(frame, " ".join(HOSTILE[:8])), "t")
    assert len(floats) > 1
    assert sum(each.count(r"\tabularnewline") - 1 for each in floats) == len(texts)
    body = "\\clearpage\n".join(floats)
    (tmp_path / "main.tex").write_text(
        f"\\documentclass{{article}}\\begin{{document}}\n{body}\\end{{document}}\n", "ascii"
    )
    log = compile_document(tmp_path)
    assert not re.search("Missing character|Float too large", log)
