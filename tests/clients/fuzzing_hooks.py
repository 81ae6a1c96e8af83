"""What schemathesis needs to get past validation and to read streams."""

import json

import schemathesis
from hypothesis import strategies

from tests.support.samples import RUBRIC, SCENARIO, TRANSCRIPT

AGENT = {"prompt": "Help the customer."}
SCRIPTED = SCENARIO | {"id": "known", "scriptedUtterances": ["Where is my parcel?"]}
PRACTICE = {"scenarioId": "duplicate-charge", "transcript": TRANSCRIPT}
SCORING = {"transcript": TRANSCRIPT, "rubric": RUBRIC}
# In an order in which they can be created.
RESOURCES = {
    "/api/v1/agents": {"id": "known", "spec": AGENT},
    "/api/v1/scenarios": SCRIPTED,
    "/api/v1/suites": {"id": "known", "scenarioIds": ["known"]},
    "/api/v1/calls": {"callId": "known", "scoreRequest": SCORING},
    "/api/v1/runs": {"scenarioId": "known", "targetId": "known", "mode": "text", "wait": True},
}
VALID = RESOURCES | {
    "/api/v1/agents/{agent_id}/promote": {"versionId": "v1"},
    "/api/v1/agents/{agent_id}/persona-simulation": {"scenarios": [SCRIPTED]},
    "/api/v1/persona-simulation": {"scenarios": [SCRIPTED], "agent": AGENT},
    "/api/v1/practice-studio/turn": PRACTICE,
    "/api/v1/practice-studio/score": PRACTICE,
    "/api/v1/judge/score": SCORING,
    "/api/v1/calls/{call_id}:rescore": {"scoreRequest": {"rubric": RUBRIC}},
}


@schemathesis.hook
def flatmap_body(context, body):
    """A large random body nearly always breaks some rule, so also try its fields one at a time."""
    valid = VALID.get(context.operation.path.removesuffix(":stream"))
    if not (valid and isinstance(body, dict)):
        return strategies.just(body)
    return strategies.sampled_from([*(valid | {name: body[name]} for name in body), valid, body])


@schemathesis.deserializer("application/x-ndjson")
def last_line(_context, response):
    """Schemathesis checks one value for each response. The last line holds the most."""
    return json.loads(response.content.splitlines()[-1])
