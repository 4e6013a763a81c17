"""Tell a row that the study holds already from an equal answer of a repeated run.

One row cannot say which it is, so whole files are compared. A copy, a checkpoint or a shard
never contradicts the file that it came from. Two runs answer some request differently.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, takewhile
from operator import attrgetter

from satdyn.hashing import digest
from satdyn.study.ingest.linking import UNNAMED, Header

# A file that overlaps another this far is the same file, edited or described anew.
_NEARLY_ALL = 0.9

Key = Callable[[Header], Hashable]
# The stored rollout that each row is.
Pairs = dict[Header, Header]


@dataclass(eq=False)
class File:
    """The rollouts that an ingested file held."""

    rollouts: set[Header]
    run_key: str
    path_hash: str | None = None
    # False for a file of format 1, of which we know only the rows that were new at the time.
    recorded: bool = True
    # Whether the present command has read it.
    in_command: bool = False
    by_problem: dict[str, list[Header]] = field(default_factory=lambda: defaultdict(list))


@dataclass
class Match:
    pairs: Pairs
    # The earlier files of the same run, the closest first.
    files: list[File]
    # The rows that equal one of another run, and count beside it.
    n_repeated: int


class Repeats:
    """The files that were ingested into one task."""

    def __init__(self, by_id: Mapping[str, Header]) -> None:
        self._by_id = by_id
        self._files_of: dict[Header, list[File]] = defaultdict(list)
        self._indexed: set[Header] = set()
        self._at_path: dict[str | None, File] = {}
        # Stored rollouts under each of their `_clues`.
        self._by_clue: dict[Hashable, list[Header]] = defaultdict(list)

    def add(self, file: File) -> None:
        """A file takes the place of those that lie within it."""
        for earlier in {each for header in file.rollouts for each in self._files_of[header]}:
            if earlier.rollouts <= file.rollouts:
                for header in earlier.rollouts:
                    self._files_of[header].remove(earlier)
        for header in sorted(file.rollouts, key=_in_order):
            if header not in self._indexed:
                self._indexed.add(header)
                for clue in _clues(header):
                    self._by_clue[clue].append(header)
            self._files_of[header].append(file)
            file.by_problem[header.problem.problem_id].append(header)
        if file.path_hash is not None:
            self._at_path[file.path_hash] = file

    def unrecorded(self) -> set[File]:
        return {file for files in self._files_of.values() for file in files if not file.recorded}

    def match(self, rows: Sequence[Header], path_hash: str | None) -> Match:
        found: list[tuple[File, Pairs, list[Key]]] = []
        repeated: set[Header] = set()
        for file, stored in self._candidates(rows, path_hash).items():
            same_path = path_hash is not None and path_hash == file.path_hash
            pairs, keys, request = _compare(rows, file, stored, same_path)
            if pairs and _is_same_run(rows, file, pairs, request, same_path):
                found.append((file, pairs, keys))
            else:
                repeated.update(pairs)

        def closeness(each: tuple[File, Pairs, list[Key]]) -> tuple[int, int, bool, str]:
            file, pairs, _ = each
            return -len(pairs), len(file.rollouts), file.path_hash != path_hash, file.run_key

        found.sort(key=closeness)
        # Files that were joined end to end share their equal rows out among their parts.
        matched: Pairs = {}
        for file, pairs, keys in found:
            if len(matched) < len(rows):
                left = [row for row in rows if row not in matched]
                free = sorted(file.rollouts.difference(matched.values()), key=_in_order)
                matched |= _pair(left, free, keys) if matched else pairs
        return Match(matched, [file for file, _, _ in found], len(repeated - matched.keys()))

    def _candidates(
        self, rows: Sequence[Header], path_hash: str | None
    ) -> dict[File, list[Header]]:
        """The rollouts of each earlier file that may be among the rows."""
        near: set[Header] = set()
        for clue in {clue for row in rows for clue in _clues(row)}:
            near.update(self._by_clue.get(clue, ()))
        # Format 1 kept no hashes of rows, but made its ids of them.
        for content in {row.content for row in rows}:
            for key in takewhile(self._by_id.__contains__, ids_for(content)):
                self._by_id[key].content = content
                near.add(self._by_id[key])
        if path_hash in self._at_path:
            near |= self._at_path[path_hash].rollouts
        by_file = defaultdict(list)
        for header in sorted(near, key=_in_order):
            for file in self._files_of[header]:
                by_file[file].append(header)
        return by_file


def ids_for(content: str) -> Iterator[str]:
    """A rollout's id is its content and the number of equal rollouts before it."""
    return (digest(content, n_before) for n_before in count())


def _in_order(header: Header) -> tuple[int, str]:
    return header.sample or 0, header.id


def _clues(header: Header) -> list[Hashable]:
    text = header.text_key
    short = [(text, header.problem.problem_id), (text, _asked(header))]
    return [*([text] if header.is_long else short), *filter(None, [header.content])]


def _asked(header: Header) -> str:
    """What names a problem whatever its id: its question's hash, or its formula."""
    data = header.problem.data
    if "answer" not in data:
        return header.answer_key
    return digest(data["question"]) if "question" in data else header.problem.problem_id


def _compare(
    rows: Sequence[Header], file: File, stored: Sequence[Header], same_path: bool
) -> tuple[Pairs, list[Key], Key]:
    """The rows that a file held, the keys that found them, and the key of a row's request."""
    # Among equal rows, each keeps its own details.
    exact: list[Key] = [attrgetter("content", "details"), attrgetter("content")]
    labels = _shared_labels(rows, stored, same_path)

    def request(header: Header) -> Hashable:
        return labels(header), header.problem.problem_id

    def reply(header: Header) -> Hashable:
        return labels(header), header.text_key, header.reply_id

    def on_problem(header: Header) -> Hashable:
        return reply(header), header.problem.problem_id

    # Rows with no question are named by their answer, until columns.* gives them more.
    nameless = same_path and all(len(each.problem.data) == 1 for each in stored)

    def with_answer(header: Header) -> Hashable:
        return (reply(header), header.answer_key) if header.is_long or nameless else header

    def with_id(header: Header) -> Hashable:
        return reply(header) if nameless and header.source_id is not None else header

    # Rows may gain a problem_id. Questions that had theirs already may share a text.
    unnamed = all(_asked(each) in (each.problem.problem_id, each.answer_key) for each in stored)

    def on_question(header: Header) -> Hashable:
        return (reply(header), _asked(header)) if unnamed else header

    keys = [*exact, lambda each: (on_problem(each), each.details), on_problem, on_question]
    keys += [with_answer, with_id]
    pairs = _pair(rows, stored, keys)
    if len(pairs) < _NEARLY_ALL * min(len(rows), len(file.rollouts)):
        pairs, keys = {row: it for row, it in pairs.items() if row.content == it.content}, exact
    return pairs, keys, request


def _shared_labels(rows: Sequence[Header], stored: Sequence[Header], same_path: bool) -> Key:
    """What names a row, as far as both sides give it. A later ingest may give more."""

    def both(has: Callable[[Header], object]) -> bool:
        return any(map(has, rows)) and any(map(has, stored))

    named = both(lambda header: header.name != UNNAMED)
    with_ids = both(attrgetter("source_id"))
    numbered = not same_path and both(lambda header: header.sample is not None)
    columns = {key for row in rows for key in row.variant}
    variant = sorted(columns & {key for header in stored for key in header.variant})
    return lambda header: (
        named and header.name,
        with_ids and header.source_id,
        numbered and header.sample,
        header.condition,
        header.is_rerun,
        *map(header.variant.get, variant),
    )


def _pair(rows: Sequence[Header], stored: Sequence[Header], keys: Iterable[Key]) -> Pairs:
    """Each key in turn pairs off what the keys before it have left."""
    pairs: Pairs = {}
    for key in keys:
        if not rows or not stored:
            break
        waiting: dict[Hashable, deque[Header]] = defaultdict(deque)
        for header in stored:
            waiting[key(header)].append(header)
        for row in rows:
            if equal := waiting.get(key(row)):
                pairs[row] = equal.popleft()
        taken = set(pairs.values())
        rows = [row for row in rows if row not in pairs]
        stored = [header for header in stored if header not in taken]
    return pairs


def _is_same_run(
    rows: Sequence[Header], file: File, pairs: Pairs, request: Key, same_path: bool
) -> bool:
    overlap = len(pairs) / min(len(rows), len(file.rollouts))
    # Runs repeat short answers, but hardly most of their whole traces.
    share_long = sum(row.is_long for row in pairs) / min(len(rows), len(file.rollouts))
    if overlap == 1 or share_long > 0.5 or (same_path and overlap >= _NEARLY_ALL):
        return True
    taken = set(pairs.values())
    left = [row for row in rows if row not in pairs]
    problems = {row.problem.problem_id for row in left}
    others = (each for key in problems for each in file.by_problem.get(key, ()))
    if not set(map(request, left)).isdisjoint(request(h) for h in others if h not in taken):
        return False
    # The files of one folder overlap only where ids or sample numbers say so.
    named = any(row.source_id is not None or row.sample is not None for row in pairs)
    return named or not file.in_command
