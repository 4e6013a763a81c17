"""The key under which two answers are one in a vote. It never sees the reference.

Comparing every pair of answers symbolically would take minutes, so constants are evaluated here
and anything else goes by its text. When in doubt, two answers keep different keys.
"""

import ast
import math
import operator
import re
from fractions import Fraction

from satdyn.tasks.math import notation

_LONGEST = 200
# An exact power with more bits than this is not worked out.
_MOST_BITS = 10_000
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_ARGUMENT = r"(?:\{([^{}]*)\}|(\d))"
_MIXED_NUMBER = re.compile(r"(-?)(\d+) ?(\\frac ?(?:\{\d+\}|\d) ?(?:\{\d+\}|\d))")
_NAMED = re.compile(r"[A-Za-z] ?= ?([^=,]+)")


def vote_key(claim: str) -> str:
    """1/2, 0.5 and x = \\frac12 have one key, and so have the lists 1, 2 and 2, 1."""
    if notation.is_integer(claim) or len(claim) > _LONGEST:
        return claim
    if named := _NAMED.fullmatch(claim):
        claim = named[1]
    items = notation.split_items(notation.join_mixed_numbers(claim)) or [claim]
    return ", ".join(sorted(map(_item_key, items)))


def _item_key(item: str) -> str:
    latex = notation.to_latex(item, euler=notation.has_euler(item))
    try:
        value = _evaluate(ast.parse(_as_python(latex), mode="eval").body)
    except (SyntaxError, ValueError, ArithmeticError):
        return re.sub(r"(?<!\d) | (?!\d)", "", latex)
    return str(value) if isinstance(value, Fraction) else f"{value:.12g}"


def _as_python(latex: str) -> str:
    """Arithmetic on numbers and π. A ValueError for anything else."""
    if re.search(r"\d +\d", latex):
        raise ValueError("two numbers side by side may be a list or a product")
    if mixed := _MIXED_NUMBER.fullmatch(latex):
        latex = f"{mixed[1]}({mixed[2]}+{mixed[3]})"
    text, before = re.sub(r"\\(?:cdot|times)", "*", latex.replace(" ", "")), ""
    while text != before:
        before = text
        text = re.sub(rf"\\frac{_ARGUMENT}{_ARGUMENT}", r"((\1\2)/(\3\4))", text)
        text = re.sub(rf"\\sqrt{_ARGUMENT}", r"((\1\2)**0.5)", text)
        text = re.sub(r"\^\{([^{}]*)\}", r"**(\1)", text)
    text = text.replace("^", "**").replace("\\pi", "(p)")
    if not re.fullmatch(r"(?:[-+*/().\d]|\(p\))+", text, re.ASCII):
        raise ValueError("not a constant")
    return re.sub(r"(?<=[\d)])(?=\()|(?<=\))(?=\d)", "*", text)


def _evaluate(node: ast.expr) -> Fraction | float:
    match node:
        case ast.Constant(value=int() | float() as number):
            return Fraction(repr(number))
        case ast.Name():
            return math.pi
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign):
            return _evaluate(node.operand) * (-1 if isinstance(sign, ast.USub) else 1)
        case ast.BinOp(op=ast.Pow()):
            return _power(_evaluate(node.left), _evaluate(node.right))
        case ast.BinOp() if type(node.op) in _OPERATORS:
            return _OPERATORS[type(node.op)](_evaluate(node.left), _evaluate(node.right))
    raise ValueError("not arithmetic")


def _power(base: Fraction | float, exponent: Fraction | float) -> Fraction | float:
    if isinstance(base, Fraction) and isinstance(exponent, Fraction) and exponent.denominator == 1:
        if max(abs(base.numerator), base.denominator).bit_length() * abs(exponent) > _MOST_BITS:
            raise OverflowError
        return base**exponent.numerator
    return math.pow(base, exponent)
