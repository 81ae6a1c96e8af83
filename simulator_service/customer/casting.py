"""Which models may play the customer."""

from collections.abc import Awaitable, Callable

from service_kit.models.backends import choose, no_model, offered
from service_kit.models.model import Model
from service_kit.settings import Effort
from simulator_service.customer.model_improviser import ModelImproviser
from simulator_service.customer.protocol import Improviser
from simulator_service.settings import SimulatorSettings

_FAST_MODEL = "claude-haiku-5-5"


class Casting:
    def __init__(self, settings: SimulatorSettings, model: Model | None) -> None:
        self.models: list[str] = []
        """The operator's list, the default first. Empty when no model is configured."""
        self.preload: Callable[[], Awaitable[None]] | None = None
        self._model = model
        self._effort: Effort = settings.customer_effort
        self._embedded: Improviser | None = None
        if settings.backend == "embedded":
            from simulator_service.customer.embedded import EmbeddedImproviser

            embedded = EmbeddedImproviser(settings.chat_model, settings.entailment_model)
            self._embedded, self.models, self.preload = embedded, [embedded.model], embedded.load
        elif model:
            self.models = offered(settings, settings.customer_model, _FAST_MODEL, settings.models)

    def choose(self, requested: str, field: str) -> str:
        if not self.models:
            raise no_model("simulator")
        return choose(requested, self.models, field)

    def improviser(self, model: str = "", *, feelings: bool = False) -> Improviser:
        """Without `feelings`, its turns may lack a mood and satisfaction."""
        name = self.choose(model, "proxy_model")
        if self._model:
            return ModelImproviser(self._model, name, self._effort, feelings=feelings)
        assert self._embedded
        return self._embedded
