"""`JudgeService`."""

from collections.abc import Sequence

from judge_service.scoring.scorer import Scorer
from service_kit.models.backends import no_model
from sparring.v1.judge_service_pb2 import (
    JudgeModel,
    ListJudgeModelsRequest,
    ListJudgeModelsResponse,
    ScoreRequest,
)
from sparring.v1.score_pb2 import Score


class JudgeService:
    def __init__(self, scorer: Scorer, models: Sequence[JudgeModel]) -> None:
        self._scorer = scorer
        self._models = models

    async def score(self, request: ScoreRequest) -> Score:
        return await self._scorer.score(request)

    async def list_judge_models(self, _request: ListJudgeModelsRequest) -> ListJudgeModelsResponse:
        if not self._models:
            raise no_model("judge")
        return ListJudgeModelsResponse(models=self._models)
