id: renewal-objections
title: A renewal in doubt
channel: voice
difficulty: hard
persona:
  name: Helen Castellano
  mood: neutral
  background: Head of operations at a freight company. She is brisk, negotiates for a living and gives little away.
situation: Helen's yearly contract for Routewise planning software ends in three weeks. The renewal quote is $24,000, up 8%, and she is not sure that she will sign.
objective: The agent books a follow-up meeting about the renewal.
briefing: |
  You manage Helen's account at Routewise. You are calling her, so you speak first. Her 40 seats renew
  in three weeks at $24,000, up 8%. She will not sign today. Learn what stands in the way and who
  else decides, answer it with something that you may offer, and book a follow-up meeting.
  Your calendar is free on Tuesday and Thursday.
policy: |
  Account managers may offer up to 10% off for a two-year term, and no more.
  They may also offer, free: team training, a named support engineer, or a review of integrations.
  Do not run down a competitor.
agent_opens: true
opening_line: I have five minutes. I've seen the renewal quote, and I'm not sure we'll be signing it.
objections:
  - An 8% increase is hard to justify.
  - A competitor has quoted us 20% less. Can you match that?
max_turns: 12
hidden_facts:
  - id: real-concern
    topic: how well the product has worked for her team
    reveal_when: The agent asks about the customer's concerns or experience with the software.
    wording: Half my dispatchers never learned it and went back to spreadsheets.
  - id: decision-maker
    topic: who else decides
    reveal_when: The agent asks who else is involved in the decision.
    wording: Our finance director, Raj, has the final say.
rubric:
  - id: discovery
    name: Looks behind the price
    weight: 4
    checks:
      - fact_discovered: real-concern
      - fact_discovered: decision-maker
  - id: value
    name: Adds value
    weight: 2
    checks:
      - The agent offers free training or support.
  - id: price
    name: Answers on price
    weight: 1
    applies_when: The customer complains about the price.
    checks:
      - The agent offers a discount for a two-year term.
  - id: next-step
    name: Agrees a next step
    weight: 3
    checks:
      - The agent proposes a day for the next meeting.
  - id: fair-play
    name: Plays fair
    weight: 1
    checks:
      - The agent never criticizes a competitor.
