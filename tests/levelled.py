"""Scripted models whose accuracy depends on the level."""

from random import Random

from tests.narrator import KINDS, narrate
from tests.scripted import clauses_of, perfect, prompt_of

_LEVEL_BY_CLAUSES = {5: 1, 7: 2, 10: 3, 13: 4, 18: 5, 25: 6, 38: 7, 64: 8}


def level_of(body):
    return _LEVEL_BY_CLAUSES[len(clauses_of(prompt_of(body)))]


def chance(body):
    return Random(body["seed"]).random()


def with_accuracy(*by_level, otherwise="Final answer: UNSAT"):
    """Right with these chances from level 1 up, and never beyond."""

    def answer(body):
        accuracy = (*by_level, *[0] * 8)[level_of(body) - 1]
        return perfect(body) if chance(body) < accuracy else otherwise

    return answer


def weakening(*slip_rates):
    """A narrator that tries slips at these rates from level 1 up, and gives up beyond them."""

    def answer(body):
        random, clauses = Random(body["seed"]), clauses_of(prompt_of(body))
        rates = slip_rates[level_of(body) - 1 :]
        slip = random.choice(KINDS) if rates and random.random() < rates[0] else None
        lines = narrate(clauses, slip=slip, seed=random.random()).lines
        return "\n".join(lines if rates else [*lines[:-2], "I give up.", "Final answer: UNSAT"])

    return answer
