"""langwatch-scenario, scripted so that its judge is called once."""

import scenario
from work import CRITERIA, CUSTOMER_MODEL, JUDGE_MODEL, Agent, Work, drive, together


def play(work: Work, agent: Agent, count: int) -> int:
    class Support(scenario.AgentAdapter):
        async def call(self, input: scenario.AgentInput) -> str:
            return await agent.reply(
                [{key: each[key] for key in ("role", "content")} for each in input.messages]
            )

    first, *others = CRITERIA.values()

    async def one(number: int) -> bool:
        result = await scenario.run(
            name=f"order {number}",
            description=work.brief(number),
            agents=[
                Support(),
                scenario.UserSimulatorAgent(
                    model=f"anthropic/{CUSTOMER_MODEL}", api_base=work.model_url
                ),
                scenario.JudgeAgent(
                    model=f"anthropic/{JUDGE_MODEL}",
                    api_base=work.model_url,
                    criteria=[f"{first} {work.policy}", *others],
                ),
            ],
            script=[*[scenario.user(), scenario.agent()] * work.turns, scenario.judge()],
            verbose=False,
        )
        return bool(result.success)

    return together(one, count)


drive(play)
