"""Answers, each with one sentence that a person can check against the transcript."""

from judge_service.scoring.embedded.claims import Claim
from judge_service.scoring.embedded.passages import Passage
from judge_service.scoring.questions import Answer
from sparring.v1.score_pb2 import OUTCOME_MET, OUTCOME_MISSED, OUTCOME_UNDECIDED


def met(note: str, *entries: int) -> Answer:
    return Answer(OUTCOME_MET, f"{note}.", sorted(set(entries)))


def missed(note: str, *entries: int) -> Answer:
    return Answer(OUTCOME_MISSED, f"{note}.", sorted(set(entries)))


def undecided(note: str) -> Answer:
    return Answer(OUTCOME_UNDECIDED, f"{note}.")


def said(passage: Passage) -> str:
    return f"The {'agent' if passage.by_agent else 'customer'} said {quote(passage)}"


def quote(passage: Passage) -> str:
    return f"“{passage.text.rstrip('.')}”"


def beyond(claim: Claim) -> Answer:
    return undecided(f"The embedded judge cannot {claim.beyond}")


def unseen(claim: Claim) -> str:
    return f"No line shows that {clause(claim)}"


def clause(claim: Claim) -> str:
    return claim.statement[0].lower() + claim.statement[1:].rstrip(".")
