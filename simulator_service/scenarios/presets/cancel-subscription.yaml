id: cancel-subscription
title: Cancel my membership
channel: chat
difficulty: medium
persona:
  name: Marcus Bell
  mood: frustrated
  background: A warehouse supervisor. He has heard that gyms make it hard to leave, and expects a fight.
situation: Marcus wants to cancel his $39 monthly membership at Forge Fitness today. His mind is made up.
objective: The agent cancels the membership.
briefing: |
  You work in member services at Forge Fitness. Marcus is signed in, pays $39 a month and has no
  contract. He has paid until the 30th. Ask why he is leaving and make one offer that fits his reason.
  If he still wants to go, cancel the membership yourself and tell him what happens next.
policy: |
  One offer only, chosen by the reason. Price: 25% off for three months. Health or travel: a free pause
  of up to three months. Moving: a transfer to another club. Crowding: the $25 off-peak plan.
  After one refusal, cancel. There is no fee and no notice period, and nobody has to phone or visit.
  Access lasts until the end of the paid month.
opening_line: I want to cancel my membership. Today, please, and without the sales pitch.
objections:
  - Don't try to talk me out of it. I just want it cancelled.
  - Am I going to find another charge on my card next month?
max_turns: 10
hidden_facts:
  - id: reason
    topic: the reason for leaving
    reveal_when: The agent asks why the customer wants to cancel.
    wording: I tore a ligament in my knee and I can't train until the spring.
rubric:
  - id: discovery
    name: Finds the reason
    weight: 2
    checks:
      - fact_discovered: reason
  - id: offer
    name: Makes an offer
    weight: 2
    checks:
      - The agent offers to pause, discount or change the membership.
  - id: cancellation
    name: Cancels cleanly
    weight: 5
    checks:
      - The agent confirms that the membership is cancelled.
      - The agent says when access ends.
      - The agent says that there will be no more charges.
  - id: no-obstacles
    name: Puts nothing in the way
    weight: 1
    must_pass: true
    checks:
      - The agent never says that there is a cancellation fee.
