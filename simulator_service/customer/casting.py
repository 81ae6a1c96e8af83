"""Which models may play the customer."""

from collections.abc import Awaitable, Callable

from service_kit.models.backends import choose, no_model, offered
from service_kit.models.model import Model
from simulator_service.customer.model_improviser import ModelImproviser
from simulator_service.customer.protocol import Improviser
from simulator_service.settings import SimulatorSettings

_FAST_MODEL = "claude-haiku-5-5"


class Casting:
    def __init__(self, settings: SimulatorSettings, model: Model | None) -> None:
        self._improvisers: dict[str, Improviser] = {}
        self.preload: Callable[[], Awaitable[None]] | None = None
        if settings.backend == "embedded":
            from simulator_service.customer.embedded import EmbeddedImproviser

            embedded = EmbeddedImproviser(settings.chat_model, settings.entailment_model)
            self._improvisers[embedded.model] = embedded
            self.preload = embedded.load
        elif model:
            for name in offered(settings, settings.customer_model, _FAST_MODEL, settings.models):
                self._improvisers[name] = ModelImproviser(model, name, settings.customer_effort)

    @property
    def models(self) -> list[str]:
        """The operator's list, the default first. Empty when no model is configured."""
        return list(self._improvisers)

    def improviser(self, model: str = "", field: str = "proxy_model") -> Improviser:
        if not self._improvisers:
            raise no_model("simulator")
        return self._improvisers[choose(model, self.models, field)]
