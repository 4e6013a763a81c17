import re

import pytest

from satdyn.errors import UserError
from satdyn.traces.roles.tagger import Lack, Tagger

RULES = r"""
task: kitchen
roles: [chop, boil, taste, serve, other]
final: serve
view: {boil: cook, chop: cook}
begins: {serve: table}
replace: {'°': ' degrees', '**': ''}
skip: '\d+\. '
patterns:
  number: '\d{1,3}'
  heat: ['{number} degrees', 'high heat']
rules:
  - {role: other, words: no, then: start}
  - {role: serve, within: table}
  - {role: serve, match: '^serve'}
  - {role: boil, match: '{heat}', unless: oven}
  - {role: chop, words: ['chop* dice', 'onion leek']}
  - {role: taste, words: '?'}
"""


@pytest.mark.parametrize(
    ("sentence", "role"),
    [
        ("Keep it at **90**°", "boil"),
        ("The oven is on HIGH   heat", "other"),
        ("Chopping the leek.", "chop"),
        ("Dice one (onion)", "chop"),
        ("Diced onion", "other"),
        ("Chop it", "other"),
        ("Chop the leek on high heat", "boil"),
        ("Enough salt?", "taste"),
        ("3. Serve", "serve"),
        ("pad " * 1000 + "high heat", "boil"),
        ("pad " * 1000 + "high heat" + " pad" * 1000, "other"),
    ],
    ids=lambda value: value[:30],
)
def test_the_first_rule_that_fits_gives_the_role(sentence, role):
    assert Tagger.parse(RULES).tag([sentence]) == [role]


def test_a_context_lasts_until_another_begins_and_belongs_to_one_trace():
    tagger = Tagger.parse(RULES)
    roles = tagger.tag(["Salt?", "Serve", "Salt?", "Salt?", "No", "Salt?"])
    assert roles == ["taste", "serve", "serve", "serve", "other", "taste"]
    first, second = tagger.stream(), tagger.stream()
    assert [first("Serve"), second("Salt?"), first("Salt?")] == ["serve", "taste", "serve"]


OUTLINED = r"""
reads: outline
roles: [chop, boil, finalization, other]
begins: {chop: board, boil: stove}
outlasts: {stove: chop}
expects:
  - {what: numbers, match: 'N', due: 'minutes', share: 0.5}
rules:
  - {role: finalization, after: boil, words: done}
  - {role: finalization, within: stove, words: serve}
  - {role: boil, words: N}
  - {role: chop, words: chop}
"""


def outline(sentence):
    return re.sub(r"\d+", "N", sentence.lower())


def test_rules_may_read_an_outline_and_the_role_before():
    tagger = Tagger.parse(OUTLINED)
    script = ["Done", "5 minutes", "Done", "Done", "Chop", "Serve"]
    roles = ["other", "boil", "finalization", "other", "chop", "finalization"]
    assert tagger.tag(script, outline) == roles
    assert tagger.tag(["Chop", "Serve"], outline) == ["chop", "other"]
    with pytest.raises(ValueError, match="outliner"):
        tagger.tag(script)


def test_rules_that_read_text_ignore_the_outline():
    assert Tagger.parse(RULES).tag(["Keep it at 90°"], outline) == ["boil"]


@pytest.mark.parametrize(
    ("script", "lack"),
    [
        (["5 minutes"] * 3 + ["Ten minutes"] * 3, None),
        (["5 minutes"] * 2 + ["Ten minutes"] * 3, Lack("numbers", "Ten minutes")),
        (["Ten minutes"] * 4 + ["Chop"] * 9, None),
        (["Chop"] + ["Wait"] * 5, Lack("a rule that fits them", "Wait")),
    ],
)
def test_a_trace_lacks_what_too_few_of_its_sentences_have(script, lack):
    tagger = Tagger.parse(OUTLINED)
    assert tagger.tag_and_check(script, outline) == (tagger.tag(script, outline), lack)


def test_what_the_file_declares():
    tagger = Tagger.parse(RULES)
    assert (tagger.task, tagger.final) == ("kitchen", "serve")
    assert tagger.coarse_roles == ("cook", "taste", "serve", "other")


def test_the_fingerprint_follows_the_rules_and_not_their_layout():
    fingerprint = Tagger.parse(RULES).fingerprint
    assert Tagger.parse("# note" + RULES.replace("\n", "\r\n")).fingerprint == fingerprint
    assert Tagger.parse(RULES.replace("leek", "kale")).fingerprint != fingerprint


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (RULES, "", "must be a YAML mapping"),
        ("match: '^serve'", r'match: "\d"', "not valid YAML .*line 15"),
        ("roles:", "rolls:", "roles is missing"),
        ("unless:", "except:", "rule 4: except is not a key"),
        ("match: '^serve'", "match: {heat}", "rule 3: match must be"),
        ("- {role: taste, words: '?'}", "- taste", "rule 6: it must be a mapping"),
        ("role: taste", "role: sip", "rule 6 names sip"),
        ("final: serve", "", "final names finalization"),
        ("[chop,", "[chop, chop,", "twice"),
        ("[chop,", "[a b, chop,", "letters, digits and underscores"),
        ("^serve", "(serve", "rule 3, match is not a valid regular expression"),
        ("'{heat}'", "'{cold}'", "{cold} is not under patterns"),
        ("high heat", "{heat}", "contains itself"),
        ("within: table", "within: floor", "rule 2 is within floor"),
        ("onion", "Onion", "rule 5: Onion is not a lower-case word"),
        ("task: kitchen", "reads: words", "reads must be text or outline"),
        ("within: table", "after: sip", "rule 2 names sip"),
        ("task: kitchen", "outlasts: {floor: chop}", "outlasts names floor"),
        ("task: kitchen", "expects: [{what: a, match: b, share: 5}]", "expects 1: share must be"),
        ("task: kitchen", "expects: [{what: a, match: (, share: 1}]", "expects 1, match is not"),
        ("'°'", "'a b'", "without spaces"),
        ("task: kitchen", "rules: []", "rules is given twice"),
        ("task: kitchen", "task:\n" + "- " * 2000, "nested too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(old, new, message):
    with pytest.raises(UserError, match=f"mine.yaml: .*{message}"):
        Tagger.parse(RULES.replace(old, new), "mine.yaml")
