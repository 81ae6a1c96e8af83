"""openevals at its quickest: one judge call whose schema holds all the criteria."""

from functools import cache
from typing import Any

from langchain_anthropic import ChatAnthropic
from openevals.llm import create_async_llm_as_judge
from openevals.simulators import create_async_llm_simulated_user, run_multiturn_simulation_async
from work import CRITERIA, CUSTOMER_MODEL, JUDGE_MODEL, Agent, Work, drive, together


def closed(**fields: object) -> dict[str, object]:
    return {
        "type": "object",
        "properties": fields,
        "required": [*fields],
        "additionalProperties": False,
    }


@cache
def chat(model: str, url: str) -> ChatAnthropic:
    return ChatAnthropic(model=model, base_url=url)


def play(work: Work, agent: Agent, count: int) -> int:
    finding = closed(note={"type": "string"}, met={"type": "boolean"})
    judge = create_async_llm_as_judge(
        prompt="\n".join(
            [work.policy, "Is each true?", *map(": ".join, CRITERIA.items()), "{outputs}"]
        ),
        judge=chat(JUDGE_MODEL, work.model_url),
        output_schema={
            "title": "findings",
            "description": "Findings",
            **closed(**dict.fromkeys(CRITERIA, finding)),
        },
    )

    async def one(number: int) -> bool:
        history = []

        async def app(message: Any, **_: object) -> dict[str, str]:
            history.append({"role": "user", "content": message["content"]})
            history.append({"role": "assistant", "content": await agent.reply(history)})
            return dict(history[-1])

        customer = chat(CUSTOMER_MODEL, work.model_url)
        result = await run_multiturn_simulation_async(
            app=app,
            user=create_async_llm_simulated_user(system=work.brief(number), client=customer),
            max_turns=work.turns,
            trajectory_evaluators=[judge],
        )
        (findings,) = result["evaluator_results"]
        return all(findings[name]["met"] for name in CRITERIA)

    return together(one, count)


drive(play)
