"""An answer in the reader's one spelling, without its programs.

The reader takes a sentence at a time. What spreads over several lines is dealt with here.
"""

import re

from satdyn.tasks.sat.formula import Formula
from satdyn.tasks.sat.text.patterns import Lazy
from satdyn.tasks.sat.text.reader import Reader
from satdyn.tasks.sat.text.symbols import BREAK
from satdyn.traces.sentences import split_sentences

_DATA_FENCES = {"", "text", "txt", "plain", "plaintext", "output", "console", "json", "jsonc"}
_DATA_FENCES |= {"yaml", "yml", "markdown", "md", "latex", "tex", "math", "dimacs", "cnf", "csv"}
_FENCE_TAG = Lazy(r"[\w+#-]{0,20}(?= *\r?\n)")
_PROGRAM = Lazy(
    r"\b(?:print\w{0,2}|solve|solver|add_clause|console\.log)\(|\b(?:import|def|elif) \w|"
    r"\(check-sat\)|"
    r"^[ \t]*+(?:return\b|else:|(?:if|for|while)\b[^\n]{0,200}[:{][ \t]*+$)"
)
_CODE_COMMENT = Lazy(r"(?:#|//).*+")
_PRINTS_A_NAME = Lazy(r"^print\(\w++\)\s*+\Z")
# A dictionary, or what a solver prints.
_RESULT = Lazy(r"\s*+(?:\{|(?:un)?sat$)")
_PROGRAM_LINE = Lazy(r"^[^\n]{0,200}?\b(?:print\w{0,2}|console\.log)\([^\n]*")

# In the answer as it was written.
_CHECKBOX = Lazy(r"\[ \][^\n\[]*+|\[[xX]\]")
_STAR_VALUE = Lazy(r"= ?\*(?=[ ]?(?:[,;)]|$))")
_MATRIX = Lazy(r"\\begin\{[pb]matrix\}((?:[^\\]|\\(?!begin|end))*+)\\end\S{9}")
_WRAPPED_LIST = Lazy(r"\[\s*+((?:[-+\w]{1,8},\s*+)++[-+\w]{1,8}+),?\s*+\]")
# Values by number, from 1 on: "1,True", "1. False", "| 1 | T |", "1T".
_ROW = r" ?(?:[,;.:=|\t]|->|→)? ?(true|false|[tf]|(?<!\d)[01])\b"
_ROWS = Lazy(rf"(?i)1(?<![\w.-]1){_ROW}(?:[\s,|]{{1,8}}+\d{{1,7}}+{_ROW}){{2,}}+")
_ONE_ROW = Lazy(rf"(?i)(\d++){_ROW}")
_SIGNED_NUMBER = Lazy(r"-\d")
_LINES_OF_NUMBERS = Lazy(r"^(?:-?[1-9]\d{0,6}+ *+)++(?:(?<!\b0)\n(?:-?\d{1,7}+ *+)++$)++")

# In the one spelling.
_SMT_VALUE = Lazy(r"define-fun (x\d+) \(\) bool\s+")
_NAME = Lazy(r"\bx(\d{1,7})\b")
_VALUE_OF_ZERO = Lazy(r"\bx0(?::| =) (?:true|false)")
_PYTHON_PAIR = Lazy(r"\((\d{1,7}), (true|false)\)")
_TABLE_BY_NUMBER = Lazy(r"^\| var(?:iable)?s? \|.*+(?:\n\|.*)++")
_ROW_NUMBER = Lazy(r"^\| (?=\d{1,7} \|)")
_VALUE_FIELD = Lazy(r"(\bvar(?:iable)?: )(\d{1,7})(?=,\svalue)")


def spell_answer(formula: Formula, answer: str) -> str:
    """Line breaks stay, and those written as markup become real ones."""
    read = Reader(formula).read
    lines = [
        # By sentence, so that the work is shared with all else that reads the trace.
        " ".join([read(each).text for each in split_sentences(line)])
        if ". " in line[4:]
        else read(line.strip()).text
        for line in _on_single_lines(without_programs(answer), formula).split("\n")
    ]
    text = "\n".join(lines).replace("# ", "")
    if BREAK in text:
        text = re.sub(f" ?{BREAK} ?", "\n", text)
    return _counted_from_one(_as_pairs(text), formula.n_vars)


def without_programs(text: str) -> str:
    """A fence may also hold the answer itself, as text or data, and that stays."""
    if "```" in text:
        parts = text.split("```")
        parts[1::2] = map(_fenced, parts[1::2])
        text = "".join(parts)
    return _PROGRAM_LINE.sub("", text) if "print" in text or ".log(" in text else text


def _fenced(block: str) -> str:
    tag = _FENCE_TAG.match(block)
    language = tag[0].lower() if tag and "sat" not in tag[0].lower() else ""
    body = block[len(language) :]
    if language in _DATA_FENCES:
        return "" if not language and _PROGRAM.search(body) else body
    if not body.strip():
        # What looked like a language's name is all that there is.
        return block
    # Under a language's name, only a result or a bare listing of values is not a program.
    body = _PRINTS_A_NAME.sub("", _CODE_COMMENT.sub("", body))
    speaks_of_sat = "sat" in body.lower().replace("satisfying", "")
    speaks_of_sat = speaks_of_sat and not _RESULT.match(body.lower())
    return "" if speaks_of_sat or _PROGRAM.search(body) else body


def _on_single_lines(text: str, formula: Formula) -> str:
    text = text.replace("\r\n", "\n")
    if "[ ]" in text:
        text = _CHECKBOX.sub("", text)
    if "= *" in text or "=*" in text:
        text = _STAR_VALUE.sub("= any", text)
    if "matrix}" in text:
        text = _MATRIX.sub(_as_tuple, text)
    if "[" in text:
        text = _WRAPPED_LIST.sub(_unwrapped, text)
    text = _ROWS.sub(lambda rows: _named_rows(rows, formula), text)
    if _SIGNED_NUMBER.search(text):
        text = _LINES_OF_NUMBERS.sub(_joined, text)
    return text


def _named_rows(rows: re.Match[str], formula: Formula) -> str:
    """They must be as many as the variables. A check of the clauses has as many as those."""
    numbers, values = zip(*_ONE_ROW.findall(rows[0]), strict=True)
    if len(numbers) != formula.n_vars or any(int(n) != at for at, n in enumerate(numbers, 1)):
        return rows[0]
    could_be_check = len(numbers) == len(formula.clauses) or len(set(values)) == 1
    if could_be_check and rows[0][1] != ",":
        return rows[0]
    return ", ".join(f"x{number} = {value}" for number, value in zip(numbers, values, strict=True))


def _as_tuple(matrix: re.Match[str]) -> str:
    entries = matrix[1].replace("\\\\", ",").replace("&", ",")
    return f"({' '.join(entries.split())})"


def _joined(lines: re.Match[str]) -> str:
    """Literals that run over several lines. Clauses would repeat a variable, and counts no sign."""
    numbers = lines[0].split()
    are_literals = "-" in lines[0] and len({n.lstrip("-") for n in numbers}) == len(numbers)
    return " ".join(numbers) if are_literals else lines[0]


def _unwrapped(listed: re.Match[str]) -> str:
    return f"[{' '.join(listed[1].split())}]" if "\n" in listed[0] else listed[0]


def _counted_from_one(text: str, n_vars: int) -> str:
    """An answer that gives x0 a value, and stops one short of the last variable, counts from 0."""
    if "x0" not in text or not _VALUE_OF_ZERO.search(text):
        return text
    if max(map(int, _NAME.findall(text))) != n_vars - 1:
        return text
    return _NAME.sub(lambda name: f"x{int(name[1]) + 1}", text)


def _as_pairs(text: str) -> str:
    """Bring the values of data formats to `x1 = true`, or near enough."""
    text = text.replace(": | ", ": ")
    if "define-fun" in text:
        text = _SMT_VALUE.sub(r"\1 = ", text)
    if "e)" in text:
        text = _PYTHON_PAIR.sub(r"(x\1 = \2)", text)
    if "| var" in text:
        text = _TABLE_BY_NUMBER.sub(lambda table: _ROW_NUMBER.sub("| x", table[0]), text)
    if "\nvalue" in text:
        text = _VALUE_FIELD.sub(r"\1x\2", text)
    return text
