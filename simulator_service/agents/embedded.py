"""A prompt agent on the embedded chat model, which takes no tools."""

from functools import partial

from service_kit.embedded.speaker import Speaker
from service_kit.embedded.worker import in_worker
from service_kit.models.prompt import Prompt, Reply, Unusable
from service_kit.usage import charge
from sparring.v1.usage_pb2 import Usage

_MAX_TOKENS = 300


async def think_locally(prompt: Prompt) -> Reply:
    turns = [("system", prompt.system), *((each.role, each.parts) for each in prompt.messages)]
    chat = [{"role": role, "content": "\n".join(parts)} for role, parts in turns]
    speech = await in_worker(partial(Speaker(prompt.model).speak, chat, max_tokens=_MAX_TOKENS))
    read, written = speech.input_tokens, speech.output_tokens
    charge(
        prompt.model, Usage(model_calls=1, input_tokens=read, output_tokens=written, cost_cents=0)
    )
    if not speech.finished:
        raise Unusable(f"{prompt.model} gave no usable answer: its answer was cut off.")
    return Reply(speech.text.strip())
