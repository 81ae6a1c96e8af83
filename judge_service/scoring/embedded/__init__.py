"""The judge that needs no key: entailment models read the agent's lines against each check."""

from judge_service.scoring.embedded.examiner import DEFAULT_SCREEN_MODEL, EmbeddedExaminer

__all__ = ["DEFAULT_SCREEN_MODEL", "EmbeddedExaminer"]
