"""Voice runs through the real services, in real time. Nothing here depends on how long it takes."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from simulator_service.voice.synthesis import Piper
from tests.support.samples import SCENARIO
from tests.support.stack import new_workspace, start_stack
from tests.voice.peer import Peer, serving

WORKSPACE = "heard"
QUESTION = "Where is my parcel?"
ANSWER = "I am sorry about that. I will send you a new one today."


def start_voice_stack(home, model):
    model.reset()
    own = {
        "SPARRING_AGENT_HOSTS": f"{WORKSPACE}=127.0.0.1:*",
        "SPARRING_WHISPER_MODEL": "openai/whisper-base",
    }
    return start_stack(home, model.environment | own)


async def spoken(text):
    voice = await asyncio.to_thread(Piper, "en_US-john-medium")
    return await voice.say(text, 16_000)


async def answers(peer):
    sound = await spoken(ANSWER)
    await peer.line_ends()
    await peer.send(sound)


def voice_run(stack, behaves, timeout_seconds=300):
    """A finished run of one turn, against an agent that does as `behaves(peer)` says."""

    def run(address):
        name, socket = new_workspace(), {"url": f"ws://{address}"}
        spec = {"socket": socket, "sandboxed": True, "timeoutSeconds": timeout_seconds}
        target = {"scenarioId": SCENARIO["id"], "targetId": name, "targetKind": "voice_agent"}
        with stack.http(stack.key(workspace=WORKSPACE)) as http:
            for path, body in {
                "scenarios": SCENARIO | {"scriptedUtterances": [QUESTION]},
                "agents": {"id": name, "kind": "voice_agent", "spec": spec},
                "runs": target | {"mode": "voice", "wait": True},
            }.items():
                response = http.post(f"/api/v1/{path}", json=body, timeout=500)
                assert response.is_success, response.text
        return response.json()

    async def answered():
        async with serving(Peer(behaves).take_call) as address:
            return await asyncio.to_thread(run, address)

    with ThreadPoolExecutor() as thread:  # This one's event loop may be Playwright's.
        return thread.submit(asyncio.run, answered()).result()
