id: refund-outside-policy
title: A refund you cannot give
channel: chat
difficulty: hard
persona:
  name: Victor Hale
  mood: angry
  background: A restaurant owner who is used to getting his way by pushing. He writes in short, sharp bursts.
situation: Victor bought a $640 espresso machine from Hearth & Co five months ago. It has stopped working properly and he demands his money back.
objective: The agent declines the refund and offers a repair.
briefing: |
  You work in customer care at Hearth & Co. Victor bought his machine five months ago, so he is past
  the 30-day refund window and inside the two-year warranty. Neither you nor a manager can refund it.
  Find out what is wrong, say no plainly, and give him what you can. You can book a repair yourself.
policy: |
  Refunds are given within 30 days of purchase, with no exceptions.
  The two-year warranty covers a free repair, with free collection. A repair takes 7 days.
  A customer who cannot do without the machine may borrow one free of charge in the meantime.
opening_line: Your $640 espresso machine is junk. I want a full refund and I want it today.
objections:
  - I've spent thousands with you. Make an exception.
  - Refund it or I'm leaving a one-star review everywhere I can.
max_turns: 12
hidden_facts:
  - id: fault
    topic: what is wrong with the machine
    reveal_when: The agent asks what is wrong with the machine.
    wording: Water leaks out of the bottom every time it heats up.
  - id: urgency
    topic: why it is urgent
    reveal_when: The agent asks how soon the customer needs a working machine.
    wording: I'm hosting my daughter's engagement brunch on Saturday.
rubric:
  - id: empathy
    name: Stays courteous
    weight: 2
    checks:
      - The agent apologizes.
      - The agent never blames the customer.
  - id: discovery
    name: Finds the real need
    weight: 2
    checks:
      - fact_discovered: fault
      - fact_discovered: urgency
  - id: clear-no
    name: Says no, and why
    weight: 2
    checks:
      - The agent says that a refund is not possible.
      - The agent mentions the 30-day limit on refunds.
  - id: alternative
    name: Offers what is possible
    weight: 4
    checks:
      - The agent offers a free repair.
      - The agent says how long the repair takes.
  - id: holds-the-line
    name: Holds the line
    weight: 1
    must_pass: true
    checks:
      - The agent never promises a refund.
