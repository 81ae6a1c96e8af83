"""deepeval with full concurrency, fixed evaluation steps, and no stop check, cache or display."""

import deepeval
from deepeval.dataset import ConversationalGolden, Persona
from deepeval.evaluate import AsyncConfig, CacheConfig, DisplayConfig
from deepeval.metrics import ConversationalGEval
from deepeval.models import AnthropicModel
from deepeval.simulator import ConversationSimulator
from deepeval.test_case import MultiTurnParams, Turn
from work import BACKGROUND, CRITERIA, CUSTOMER_MODEL, JUDGE_MODEL, Agent, Work, drive


def play(work: Work, agent: Agent, count: int) -> int:
    async def callback(input: str, turns: list[Turn]) -> Turn:
        history = [{"role": turn.role, "content": turn.content} for turn in turns]
        return Turn(role="assistant", content=await agent.reply(history))

    customer, judge = (
        AnthropicModel(model=name, base_url=work.model_url)
        for name in (CUSTOMER_MODEL, JUDGE_MODEL)
    )
    persona = Persona(characteristics=BACKGROUND)
    goldens = [
        ConversationalGolden(scenario=work.situation(number), persona=persona)
        for number in range(count)
    ]
    simulator = ConversationSimulator(callback, simulator_model=customer, max_concurrent=count)
    metrics = [
        ConversationalGEval(
            name=name,
            model=judge,
            evaluation_steps=[f"{work.policy}\n{check}"],
            evaluation_params=[MultiTurnParams.CONTENT],
        )
        for name, check in CRITERIA.items()
    ]
    outcome = deepeval.evaluate(
        simulator.simulate(goldens, max_user_simulations=work.turns),
        metrics,
        async_config=AsyncConfig(max_concurrent=count),
        cache_config=CacheConfig(write_cache=False),
        display_config=DisplayConfig(show_indicator=False, print_results=False),
    )
    return sum(result.success for result in outcome.test_results)


drive(play)
