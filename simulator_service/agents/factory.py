"""From a spec to an agent that can play. Whatever would stop it is found here, before any spend."""

from collections.abc import Callable, Sequence
from functools import partial

import grpc
from yarl import URL

from service_kit.models.backends import choose, no_model
from service_kit.models.model import Model
from service_kit.models.prompt import Prompt, Reply
from simulator_service.agents.chat import GENERIC_PROMPT, PromptResponder, Think, opening_prompt
from simulator_service.agents.embedded import think_locally
from simulator_service.agents.endpoints import AllowList, check_endpoints
from simulator_service.agents.grpc_endpoint import GrpcResponder, open_channel
from simulator_service.agents.http import Poster, open_session
from simulator_service.agents.openai_endpoint import OpenAiResponder, completions_url
from simulator_service.agents.settings import AgentSettings
from simulator_service.agents.text_agent import DEFAULT_TIMEOUT_SECONDS, Player, Responder, Session
from simulator_service.agents.webhook import Webhook, WebhookResponder
from sparring.contract.connection import Address
from sparring.contract.errors import Invalid
from sparring.v1.agent_pb2 import AgentSpec


class AgentFactory:
    def __init__(self, settings: AgentSettings, model: Model | None, models: Sequence[str]) -> None:
        """`models` is the operator's list, the default first."""
        self._settings = settings
        self._model = model
        self._models = models
        self._allow_list = AllowList(settings.agent_hosts)
        self._http = open_session()
        self._channels: dict[Address, grpc.aio.Channel] = {}

    async def aclose(self) -> None:
        await self._http.close()
        for channel in self._channels.values():
            await channel.close(None)

    def check(self, workspace: str, spec: AgentSpec, path: str, *, saved: bool = False) -> None:
        """Refuse a spec that is unsound, or names an endpoint that the workspace may not call.

        Services that were started for one command trust a `saved` version, which was allowed
        when it was registered.
        """
        check_endpoints(spec, path)
        if not (saved and self._settings.transient):
            self._allow_list.check(workspace, spec, path)
        _check_deliverable(spec, spec.prompt, spec.model, path, path)
        if spec.tools and (spec.HasField("webhook") or spec.HasField("grpc")):
            raise Invalid.field(f"{path}tools", "cannot be sent to this kind of endpoint")

    def player(
        self,
        workspace: str,
        spec: AgentSpec,
        *,
        saved: bool,
        prompt: str = "",
        model: str = "",
        wrap: Callable[[Think], Think] = lambda think: think,
    ) -> Player:
        """`prompt` and `model` override the spec's. `wrap` stands around a prompt agent's model."""
        self.check(workspace, spec, "agent.", saved=saved)
        _check_deliverable(spec, prompt, model, "agent.", "agent_")
        played = AgentSpec()
        played.CopyFrom(spec)
        played.MergeFrom(AgentSpec(prompt=prompt, model=model))
        if has_text_endpoint(spec):
            return self._deployed(played)
        if spec.HasField("socket") and not (spec.prompt or spec.model or spec.tools):
            raise Invalid("This agent has only an audio socket, so it can be played only by voice.")
        if not self._models:
            raise no_model("simulator")
        if spec.tools and not self._model:
            raise Invalid.field("agent.tools", "cannot be used by the embedded model")

        name = choose(played.model, self._models, "agent_model" if model else "agent.model")
        played.prompt = played.prompt or GENERIC_PROMPT
        think, opening = wrap(self._think), opening_prompt(played, name)
        return Player(
            lambda _session: PromptResponder(think, opening),
            self._settings.max_tool_steps,
            timeout=None,
            # With no tools it is graded on its words, as a trainee is.
            shows_calls=bool(spec.tools),
            model=name,
        )

    async def _think(self, prompt: Prompt) -> Reply:
        if self._model:
            return await self._model.ask(prompt, lambda reply: reply)
        return await think_locally(prompt)

    def _deployed(self, spec: AgentSpec) -> Player:
        responder: Callable[[Session], Responder]
        shows_calls: bool | None = (spec.reports_tool_calls or bool(spec.tools)) or None
        seconds, timeout = spec.timeout_seconds or DEFAULT_TIMEOUT_SECONDS, None
        if spec.HasField("openai"):
            poster = Poster(self._http, completions_url(spec.openai), seconds)
            opening = opening_prompt(spec, spec.model or spec.openai.model)
            responder = partial(OpenAiResponder, poster, spec.openai, opening)
        elif spec.HasField("webhook"):
            webhook = Webhook(spec, "agent.")
            poster = Poster(self._http, URL(spec.webhook.url), seconds)
            responder = partial(WebhookResponder, poster, webhook)
            shows_calls = shows_calls if webhook.calls else False
        else:
            address = Address.parse(spec.grpc.url)
            if address not in self._channels:
                self._channels[address] = open_channel(address)
            responder = partial(GrpcResponder, self._channels[address], spec)
            timeout = seconds
        return Player(responder, self._settings.max_tool_steps, timeout, shows_calls)


def has_text_endpoint(spec: AgentSpec) -> bool:
    return spec.HasField("openai") or spec.HasField("webhook") or spec.HasField("grpc")


def _check_deliverable(spec: AgentSpec, prompt: str, model: str, path: str, prefix: str) -> None:
    """A prompt or model that would never reach the agent must not seem to have been tested."""
    placeholders = Webhook(spec, path).placeholders if spec.HasField("webhook") else None
    for name, value in (("prompt", prompt), ("model", model)):
        if value and placeholders and name not in placeholders:
            why = f"the webhook's request_template has no {{{{{name}}}}}"
            raise Invalid.field(prefix + name, f"cannot be sent: {why}")
        if value and spec.HasField("grpc") and not spec.grpc.takes_overrides:
            raise Invalid.field(prefix + name, "cannot be sent: grpc.takes_overrides is not set")
