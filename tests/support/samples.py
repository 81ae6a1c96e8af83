"""Small inputs that many tests share."""

from sparring.contract.from_json import from_dict
from sparring.v1.judge_service_pb2 import ScoreRequest
from sparring.v1.transcript_pb2 import Entry

TRANSCRIPT = [
    {"role": "customer", "content": "My parcel never came."},
    {"role": "agent", "content": "I am sorry. I have sent a new one, due on Friday."},
]
RUBRIC = [
    {"id": "care", "weight": 1, "checks": ["The agent apologises."]},
    {
        "id": "fix",
        "weight": 3,
        "checks": ["The agent sends a new parcel.", "The agent gives a date."],
    },
]
SCENARIO = {
    "id": "lost-parcel",
    "title": "A lost parcel",
    "persona": {"name": "Noor", "mood": "anxious"},
    "situation": "A parcel is a week late.",
    "objective": "The agent replaces the parcel.",
    "rubric": RUBRIC,
}


def entries(transcript=TRANSCRIPT):
    return [from_dict(entry, Entry) for entry in transcript]


def score_request(**fields):
    usual = {"transcript": TRANSCRIPT, "rubric": RUBRIC, "objective": SCENARIO["objective"]}
    return from_dict(usual | fields, ScoreRequest)
