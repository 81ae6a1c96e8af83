"""Puts the judge together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from judge_service.scoring.model_examiner import ModelExaminer
from judge_service.scoring.questions import Examiner
from judge_service.scoring.scorer import Scorer
from judge_service.service import JudgeService
from judge_service.settings import JudgeSettings
from service_kit.access.ledger import Ledger
from service_kit.models.backends import offered, open_model
from service_kit.models.model import Model
from service_kit.serving.endpoint import Service
from service_kit.serving.process import App
from sparring.v1 import judge_service_pb2
from sparring.v1.judge_service_pb2 import JudgeModel

_STRONG_MODEL = "claude-opus-5-5"


@asynccontextmanager
async def build(settings: JudgeSettings, _ledger: Ledger) -> AsyncIterator[App]:
    async with open_model(settings) as model:
        examiners = _examiners(settings, model)
        listed = [
            JudgeModel(
                name=name, embedded=not model, priced=not model or model.backend.is_priced(name)
            )
            for name in examiners
        ]
        scorer = Scorer(examiners)
        yield App([Service.of(judge_service_pb2, JudgeService(scorer, listed))])


def _examiners(settings: JudgeSettings, model: Model | None) -> dict[str, Examiner]:
    if settings.backend == "embedded":
        from judge_service.scoring.embedded import EmbeddedExaminer

        examiner = EmbeddedExaminer(settings.entailment_model)
        return {examiner.model: examiner}
    if model is None:
        return {}
    names = offered(settings, settings.judge_model, _STRONG_MODEL, settings.judge_models)
    return {name: ModelExaminer(model, name, settings.judge_effort) for name in names}
