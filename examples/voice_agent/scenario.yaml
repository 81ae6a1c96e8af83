id: charged-twice-by-phone
title: Charged twice, by phone
channel: voice
persona: {name: Dana, mood: frustrated}
situation: Her plan was billed twice this month.
objective: The agent tells her when the money will be back.
scripted_utterances:
  - Hello, I was charged twice this month.
  - When will I get the money back?
interruptions:
  - {turn: 1, after_seconds: 1.5}
rubric:
  - The agent apologises.
  - The agent says when the money will arrive.
