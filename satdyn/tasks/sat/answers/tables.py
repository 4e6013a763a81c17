"""Tables with a column for each variable. One with a row for each reads as prose does."""

from collections.abc import Iterator
from re import Match

from satdyn.tasks.sat.answers.mentions import BIT, FREE, Mention, value_of
from satdyn.tasks.sat.text.patterns import Lazy

_TWO_NAMES = Lazy(r"x\d++(?: \||,)? x\d")
# The line of names, and any rules drawn under it.
_HEADER = Lazy(
    r"^[^\n\d]{0,30}?x\d{1,7}+(?:(?: \||,)? x\d{1,7}+)++[^\n]*+(?:\n[ |:+=─-]*+(?=\n))*+"
)
_NAME = Lazy(r"x\d{1,7}")
_CELL_BORDER = Lazy(r" ?[|,] ?")
_CELL = Lazy(rf"{FREE}|{BIT}|yes\Z|no\Z|\?")
_ACCEPTED = Lazy(r"true|[t1]\Z|yes|✓|sat|all ")


def find_tables(text: str, start: int) -> Iterator[tuple[int, int, Mention | None]]:
    """Where each table starts and ends, and the row of it that is meant, if one is."""
    if not _TWO_NAMES.search(text, start):
        return
    for header in _HEADER.finditer(text, start):
        if header.start() >= start and (rows := list(_rows(text, header))):
            start = rows[-1][0].end
            # Of a truth table, the last row that its result column accepts.
            meant = [row for row, result in rows if len(rows) == 1 or _ACCEPTED.match(result)]
            row = meant[-1]._replace(start=header.start(), end=start) if meant else None
            yield header.start(), start, row


def _rows(text: str, header: Match[str]) -> Iterator[tuple[Mention, str]]:
    """The rows under a header, each with its last cell if that follows the variables'."""
    names = _cells(header[0].partition("\n")[0])
    columns = {at: int(name[1:]) for at, name in enumerate(names) if _NAME.fullmatch(name)}
    start = header.end() + 1
    while columns and start < len(text):
        end = text.find("\n", start) % (len(text) + 1)
        cells = _cells(text[start:end])
        if cells and not _CELL.match(cells[0]) and 0 in columns:
            # A row's label, under an empty corner.
            del cells[0]
        if len(cells) < len(names) or not all(_CELL.match(cells[at]) for at in columns):
            return
        values = [(variable, value_of(cells[at])) for at, variable in columns.items()]
        yield Mention(start, end, values), cells[-1] if len(cells) > max(columns) + 1 else ""
        start = end + 1


def _cells(line: str) -> list[str]:
    line = line.strip(" |")
    return _CELL_BORDER.split(line) if "|" in line or "," in line else line.split()
