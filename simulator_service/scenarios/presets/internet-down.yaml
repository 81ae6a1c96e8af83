id: internet-down
title: The internet has stopped working
channel: voice
difficulty: easy
persona:
  name: Walter Kim
  mood: confused
  background: A retired bus driver. He is friendly, and lost as soon as anyone uses a technical word.
situation: Walter's Fibra home internet stopped working this morning. He does not know why, and wants it fixed.
objective: The agent books a technician visit.
briefing: |
  You work in technical support at Fibra. Walter has passed the identity check, and there is no outage
  in his area. Ask what the light on his router shows, and have him check the cables.
  Follow the policy from there, in plain words. You can book a technician for tomorrow, 8 to 12 or 1 to 5.
policy: |
  No light: check the plug. Green: reconnect the device to the Wi-Fi. Any other color: restart the router.
  If that does not help, or any equipment may be damaged, book a technician. The visit is free.
  Never ask a customer to open or repair equipment.
opening_line: Hello, yes, my internet's not working. It was fine last night and I don't know what I've done.
objections:
  - Is this going to cost me anything?
max_turns: 10
hidden_facts:
  - id: router-light
    topic: the light on the router
    reveal_when: The agent asks about the lights.
    wording: There's one little light and it's blinking orange.
  - id: cables
    topic: the state of the cables
    reveal_when: The agent asks about the cables.
    wording: The gardener was trimming the hedge this morning, and the wire outside looks frayed.
rubric:
  - id: empathy
    name: Puts him at ease
    weight: 2
    checks:
      - The agent apologizes.
      - The agent never blames the customer.
  - id: diagnosis
    name: Diagnoses before acting
    weight: 4
    checks:
      - fact_discovered: router-light
      - fact_discovered: cables
  - id: resolution
    name: Arranges the fix
    weight: 4
    checks:
      - The agent says when the technician will come.
      - The agent says that the visit is free.
