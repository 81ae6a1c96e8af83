"""Looking words up in `vocabulary.yaml`."""

import re
from dataclasses import dataclass
from pathlib import Path

import yaml

_DATA = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text("utf-8"))

SPEECH = frozenset(_DATA["speech"].split())
LIGHT = frozenset(_DATA["light"].split())
DEED_VERBS = frozenset(verb for kind in _DATA["deeds"].values() for verb in kind["verbs"].split())
LOOKUPS = frozenset(_DATA["lookups"].split())
COMMON = frozenset(_DATA["common"].split())


@dataclass(frozen=True, slots=True)
class Gloss:
    predicates: list[str]
    closing: bool


def pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


def words(text: str) -> list[str]:
    """Of prose, or of a name such as `issue_refund` or `issueRefund`."""
    return re.findall(r"[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", text).lower())


def stems(text: str) -> frozenset[str]:
    """Roughly, what a text is about."""
    return frozenset(
        word[:5].rstrip("s") for word in words(text) if word[2:] and word not in COMMON
    )


def third_person(verb: str) -> str:
    if irregular := {"be": "is", "have": "has"}.get(verb):
        return irregular
    if re.search("[^aeiou]y$", verb):
        return verb[:-1] + "ies"
    return verb + ("es" if verb.endswith(("s", "sh", "ch", "x", "z", "o")) else "s")


def forms(verb: str) -> dict[str, str]:
    """Each spelling, and its form. A few are not words, and so never match."""
    roots = (verb.removesuffix("e"), verb + verb[-1])
    past = [*(root + "ed" for root in roots), _DATA["irregular_past"].get(verb, verb[:-1] + "ied")]
    return (
        dict.fromkeys(past, "past")
        | dict.fromkeys((root + "ing" for root in roots), "gerund")
        | {third_person(verb): "present", verb: "base"}
    )


def past_forms(verb: str) -> list[str]:
    return [spelling for spelling, form in forms(verb).items() if form == "past"]


_VERBS = {
    spelling: (verb, form)
    for verb in sorted(SPEECH | LIGHT | DEED_VERBS)
    for spelling, form in forms(verb).items()
}
_KINDS = {
    spelling: kind
    for kind, names in _DATA["deeds"].items()
    for word in f"{names['verbs']} {names['nouns']}".split()
    for spelling in forms(word)
}


def known_verb(word: str) -> tuple[str, str]:
    """The verb and its form (base, present, past or gerund). Both are empty if it is unknown."""
    return _VERBS.get(word.lower(), ("", ""))


def deeds(text: str) -> frozenset[str]:
    """The kinds of deed that a text names."""
    text = pattern("credit card|email address").sub("", text)
    return frozenset(_KINDS[word] for word in words(text) if word in _KINDS)


def main_deeds(text: str) -> frozenset[str]:
    """Of "cancel the booking", only the cancelling."""
    named = deeds(text)
    return named - {"book", "submit"} or named


def reworded(predicate: str) -> str:
    for usual, plain in _DATA["rewordings"].items():
        predicate = pattern(usual).sub(plain, predicate)
    return predicate


def gloss(predicate: str) -> Gloss | None:
    for entry in _DATA["glosses"]:
        if term := pattern(entry["term"]).search(predicate):
            means = [
                predicate if each == "itself" else term.expand(each) for each in entry["means"]
            ]
            return Gloss(means, entry.get("closing", False))
    return None


def mistakable(statement: str, line: str) -> bool:
    """Whether the model would take this line for the statement, though it is something else."""
    return any(
        pattern(pair["check"]).search(statement)
        and pattern(pair["line"]).search(line)
        and not pattern(pair["unless"]).search(line)
        for pair in _DATA["mistakable"]
    )


def beyond(predicate: str) -> str:
    """What an entailment model would have to do to decide this, if it cannot."""
    for skill, terms in _DATA["beyond"].items():
        if pattern("|".join(terms)).search(predicate):
            return str(skill)
    return ""
