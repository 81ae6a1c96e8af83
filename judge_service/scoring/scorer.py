"""The one scoring function, behind practice, simulations and live calls."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace

from judge_service.scoring import arithmetic, coaching, fingerprints
from judge_service.scoring.findings import Findings
from judge_service.scoring.questions import Case, Examination, Examiner, questions
from judge_service.scoring.rules import Rules
from service_kit.masking import mask, mask_transcript
from service_kit.models.backends import choose, no_model
from service_kit.rubrics import check_decidable
from service_kit.usage import tally
from sparring.contract.errors import Invalid
from sparring.v1.judge_service_pb2 import KnownFact, ScoreRequest
from sparring.v1.rubric_pb2 import Criterion
from sparring.v1.score_pb2 import OUTCOME_MET, OUTCOME_NOT_APPLICABLE, CriterionScore, Score
from sparring.v1.transcript_pb2 import ROLE_AGENT

# Past this, masking and rules could hold up every other call, so they run beside the event loop.
_LONG_BYTES = 2**17


class Scorer:
    def __init__(self, examiners: Mapping[str, Examiner]) -> None:
        """`examiners` are by model name, the default first. With none, every score is refused."""
        self._examiners = examiners

    def examiner(self, model: str = "") -> Examiner:
        if not self._examiners:
            raise no_model("judge")
        return self._examiners[choose(model, list(self._examiners), "judge_model")]

    async def score(self, request: ScoreRequest) -> Score:
        is_long = request.ByteSize() > _LONG_BYTES
        case = await asyncio.to_thread(_case, request) if is_long else _case(request)
        examiner = self.examiner(request.judge_model)
        with tally() as usage:
            examination = await examiner.examine(case) if case.questions else Examination({})

        findings = Findings(case.transcript, examination.answers, Rules(request))
        grader = fingerprints.grader_fingerprint(examiner, request)
        scored = (_criterion(each, findings, grader, request) for each in request.rubric)
        criteria = await asyncio.to_thread(list, scored) if is_long else list(scored)
        objective = findings.of_objective(request.objective) if request.objective.strip() else None
        threshold = (
            request.threshold if request.HasField("threshold") else arithmetic.DEFAULT_THRESHOLD
        )
        grade = arithmetic.grade(criteria, objective, threshold)

        score = Score(
            overall_score=grade.total,
            verdict=grade.verdict,
            threshold=threshold,
            criteria=criteria,
            objective=objective,
            objective_met=objective.outcome == OUTCOME_MET if objective else None,
            model=examiner.model,
            usage=usage,
        )
        score.fingerprint = fingerprints.score_fingerprint(grader, score, request)
        coaching.coach(score, examination)
        return score


def _case(request: ScoreRequest) -> Case:
    """All that an examiner may see, with secrets masked."""
    transcript = request.transcript
    agent = [entry for entry in transcript if entry.role == ROLE_AGENT]
    if not any(entry.content.strip() or entry.tool_calls for entry in agent):
        raise Invalid.field("transcript", "has no agent entry, so there is nothing to grade")
    visible = request.tool_calls_visible or any(entry.tool_calls for entry in agent)
    check_decidable(request.rubric, {fact.id for fact in request.hidden_facts}, visible, "rubric")
    return Case(
        transcript=mask_transcript(transcript),
        questions=[
            replace(question, text=mask(question.text), context=mask(question.context))
            for question in questions(request.rubric, request.objective)
        ],
        policy=mask(request.policy),
        tool_calls_visible=visible,
        objections=[mask(objection) for objection in request.objections],
        hidden_context=mask(request.hidden_context),
        hidden_facts=[
            KnownFact(id=fact.id, topic=mask(fact.topic), wording=mask(fact.wording))
            for fact in request.hidden_facts
        ],
    )


def _criterion(
    criterion: Criterion, findings: Findings, grader: str, request: ScoreRequest
) -> CriterionScore:
    found = findings.of_criterion(criterion)
    outcome = arithmetic.outcome(found)
    evidence = {each.entry: each for finding in found for each in finding.evidence}
    return CriterionScore(
        id=criterion.id,
        name=criterion.name or criterion.id,
        weight=criterion.weight or 1,
        must_pass=criterion.must_pass,
        score=None if outcome == OUTCOME_NOT_APPLICABLE else float(100 * arithmetic.share(found)),
        outcome=outcome,
        feedback=coaching.feedback(found),
        evidence=[evidence[number] for number in sorted(evidence)],
        findings=found,
        fingerprint=fingerprints.criterion_fingerprint(grader, criterion, request),
    )
