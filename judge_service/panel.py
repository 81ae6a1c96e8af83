"""Which models may judge."""

from collections.abc import Awaitable, Callable

from judge_service.scoring.embedded import EmbeddedExaminer
from judge_service.scoring.fingerprints import judge_version
from judge_service.scoring.model_examiner import ModelExaminer
from judge_service.scoring.questions import Examiner
from judge_service.settings import JudgeSettings
from service_kit.models.backends import offered
from service_kit.models.model import Model
from sparring.v1.judge_service_pb2 import JudgeModel

_STRONG_MODEL = "claude-opus-5-5"


class Panel:
    """The default comes first. It is empty when no model is configured."""

    def __init__(self, settings: JudgeSettings, model: Model | None) -> None:
        self.examiners: dict[str, Examiner] = {}
        self.listing: list[JudgeModel] = []
        self.preload: Callable[[], Awaitable[None]] | None = None
        if settings.backend == "embedded":
            embedded = EmbeddedExaminer(settings.entailment_model, settings.screen_model)
            self._seat(embedded, priced=True, embedded=True)
            self.preload = embedded.load
        elif model:
            for name in offered(
                settings, settings.judge_model, _STRONG_MODEL, settings.judge_models
            ):
                examiner = ModelExaminer(model, name, settings.judge_effort)
                self._seat(examiner, priced=model.backend.is_priced(name), embedded=False)

    def _seat(self, examiner: Examiner, *, priced: bool, embedded: bool) -> None:
        name, version = examiner.model, judge_version(examiner)
        self.examiners[name] = examiner
        self.listing.append(
            JudgeModel(name=name, version=version, priced=priced, embedded=embedded)
        )
