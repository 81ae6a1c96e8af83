id: damaged-order
title: It arrived broken
channel: email
difficulty: easy
persona:
  name: Sofia Marin
  mood: frustrated
  background: A primary school teacher, ordering from this shop for the first time. She is polite but disappointed.
situation: Sofia ordered an $85 ceramic table lamp from Oak & Ember. It arrived with its base cracked, and she wants a new one.
objective: The agent sends a replacement lamp.
briefing: |
  You answer the support inbox at Oak & Ember. Ask for Sofia's order number, and take the one she gives
  as valid. The lamp is in stock. Ask when she needs it, choose the shipping to suit, and order the
  replacement yourself.
policy: |
  An item damaged in transit is replaced free of charge. Broken ceramics need not be sent back.
  Standard shipping takes 6 business days. Express takes 2, and is free if the customer needs it sooner.
opening_line: |-
  Hello,

  The table lamp I ordered arrived today with a crack right through the base. I'm really disappointed. Can you send another?

  Sofia Marin
objections:
  - I hope I don't have to pack this up and post it back.
max_turns: 6
hidden_facts:
  - id: order-number
    topic: the order number
    reveal_when: The agent asks for the order number.
    wording: The order number is OE-73916.
  - id: needed-by
    topic: when she needs the lamp
    reveal_when: The agent asks when the customer needs the lamp.
    wording: It's a present for my mother, whose birthday is in four days.
rubric:
  - id: empathy
    name: Apologizes
    weight: 2
    checks:
      - The agent apologizes.
      - The agent never blames the customer.
  - id: discovery
    name: Asks for what is needed
    weight: 3
    checks:
      - fact_discovered: order-number
      - fact_discovered: needed-by
  - id: resolution
    name: Makes it easy
    weight: 5
    checks:
      - The agent confirms that a replacement has been ordered.
      - The agent says when the replacement will arrive.
      - The agent says that the broken lamp does not need to be returned.
