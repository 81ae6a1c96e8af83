"""Play one practice conversation through the simulator, then have the judge score it."""

import os

from sparring.cli.output import note, out, text
from sparring.cli.scorecard import scorecard
from sparring.client import connect

# In your own code these come from a person, or from the agent that you are testing.
AGENT_LINES = [
    "I'm sorry about that, Dana. What are the last four digits of your card?",
    "Thank you. Has the extra charge caused you any other trouble?",
    "It was a one-off error of ours, and I'll cover that. Shall I refund the second $49 now?",
    "I have refunded the $49 to your card. It will arrive in 3 to 5 business days.",
]


def main() -> None:
    local = not os.environ.get("ANTHROPIC_API_KEY")
    if local:
        note("ANTHROPIC_API_KEY is not set, so the embedded models play the customer and judge.")
        note("They run on this machine. The first run downloads them.")

    # This starts both services and talks to them over gRPC.
    with connect(local=local) as client:
        practice = client.practice("duplicate-charge")
        out.print(text("Customer:", "bold cyan"), text(practice.turn().message))
        for line in AGENT_LINES:
            out.print(text("Agent:", "bold green"), text(line))
            turn = practice.turn(line)
            out.print(text("Customer:", "bold cyan"), text(turn.message))
            if turn.ended:
                break
        with out.status("Scoring"):
            score = practice.score()
    out.print(scorecard(score))


if __name__ == "__main__":
    main()
