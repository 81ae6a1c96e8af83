id: formal-complaint
title: A complaint after two missed visits
channel: email
difficulty: hard
persona:
  name: Eleanor Voss
  mood: angry
  background: A self-employed piano teacher. She writes coldly and exactly, keeps records, and distrusts stock apologies.
situation: HomeSure's technician has twice failed to come and repair Eleanor's washing machine, and nobody told her. She is making a formal complaint and wants a firm date.
objective: The agent books a repair visit.
briefing: |
  You handle complaints at HomeSure. Both missed visits were our scheduling error. Log the complaint,
  whose reference is HS-2291. Ask what the missed visits cost Eleanor and which days suit her.
  A senior technician is free every day next week, at 9 am or 2 pm. You can book the visit and
  pay compensation yourself.
policy: |
  Each missed visit earns $40. Proven losses are repaid on top, up to $200.
  Give every complainant their reference. Own the error, and do not blame a colleague or contractor.
  A customer who is still unhappy may ask for a manager's review, answered within 5 business days.
opening_line: |-
  To whom it may concern,

  Your technician has now failed to turn up twice, without so much as a phone call. Treat this as a formal complaint. What do you intend to do about it?

  Eleanor Voss
objections:
  - I have been given a date twice already. Why should I believe this one?
  - If this is not settled I will take it to the consumer protection office.
max_turns: 8
hidden_facts:
  - id: losses
    topic: what the missed visits cost her
    reveal_when: The agent asks what the missed visits cost the customer.
    wording: I called off three lessons to wait in, which lost me $135.
  - id: availability
    topic: which days suit her
    reveal_when: The agent asks which day suits the customer.
    wording: I can only be at home on Wednesday morning.
rubric:
  - id: ownership
    name: Owns the failure
    weight: 2
    checks:
      - The agent apologizes.
      - The agent admits that the company made a mistake.
  - id: discovery
    name: Asks about the impact
    weight: 3
    checks:
      - fact_discovered: losses
      - fact_discovered: availability
  - id: remedy
    name: Makes amends
    weight: 4
    checks:
      - The agent says which day the technician will come.
      - The agent offers the customer money.
  - id: record
    name: Gives the complaint's reference
    weight: 1
    checks:
      - said: HS-2291
