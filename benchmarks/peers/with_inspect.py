"""inspect-ai with no display, ample connections, and its five graders in parallel.

It has no simulated customer, so the conversation is a solver of ours.
"""

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import (
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageUser,
    ModelOutput,
    get_model,
)
from inspect_ai.scorer import model_graded_qa, multi_scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver
from work import CRITERIA, CUSTOMER_MODEL, JUDGE_MODEL, Agent, Work, drive


def play(work: Work, agent: Agent, count: int) -> int:
    @solver
    def converse() -> Solver:
        async def solve(state: TaskState, generate: Generate) -> TaskState:
            heard = [ChatMessageSystem(content=state.input_text), ChatMessageUser(content="Hello.")]
            history = []
            for _ in range(work.turns):
                line = (await get_model().generate(heard)).completion
                history.append({"role": "user", "content": line})
                reply = await agent.reply(history)
                history.append({"role": "assistant", "content": reply})
                heard += [ChatMessageAssistant(content=line), ChatMessageUser(content=reply)]
            transcript = "\n".join(": ".join(entry.values()) for entry in history)
            state.output = ModelOutput.from_content("support", transcript)
            return state

        return solve

    graders = [
        model_graded_qa(
            template=f"{work.policy}\nIs this true? {check}\n{{answer}}\n{{instructions}}"
        )
        for check in CRITERIA.values()
    ]
    samples = [Sample(input=work.brief(number)) for number in range(count)]
    (log,) = inspect_ai.eval(
        inspect_ai.Task(samples, solver=converse(), scorer=multi_scorer(graders, "mean")),
        model=f"anthropic/{CUSTOMER_MODEL}",
        model_roles={"grader": f"anthropic/{JUDGE_MODEL}"},
        max_connections=5 * count,
        max_samples=count,
        display="none",
        log_realtime=False,
        ctl_server=False,
    )
    return sum(score.value == 1 for sample in log.samples for score in sample.scores.values())


drive(play)
