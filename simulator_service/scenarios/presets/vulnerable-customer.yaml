id: vulnerable-customer
title: Behind on the energy bill
channel: voice
difficulty: hard
persona:
  name: Margaret Doyle
  mood: anxious
  background: A retired school cook who has never been in debt before. She is embarrassed, and says little unless asked kindly.
situation: Margaret owes Brightwell Energy $420 and has had a final notice. She cannot pay it all and fears that her power will be cut off.
objective: The agent sets up a payment plan.
briefing: |
  You work in payments at Brightwell Energy. Margaret has passed the identity check. She owes $420,
  after twelve years of paying on time. Find out what has changed, whether anyone at home would be at
  risk without power, and what she can afford. You can stop the disconnection and set up a plan yourself.
policy: |
  A plan may be any amount that the customer can afford, from $10 a month, with no interest.
  Nobody on a plan is disconnected. Never press for more, or suggest borrowing.
  A home where anyone is elderly, very young, ill or disabled can join the priority care register.
  Tell every customer in difficulty about the free debt advice line.
opening_line: Hello, I've had a letter saying final notice. I can't pay it all. Are you going to cut me off?
objections:
  - I don't want charity. I've always paid my way.
max_turns: 12
hidden_facts:
  - id: what-changed
    topic: what has changed in her life
    reveal_when: The agent asks what has changed or why the customer fell behind.
    wording: My husband died in October and his pension stopped.
  - id: at-risk
    topic: whether anyone at home would be at risk without power
    reveal_when: The agent asks about anyone's health or safety.
    wording: I use an oxygen machine at night, and it has to be plugged in.
  - id: affordable
    topic: how much she can afford
    reveal_when: The agent asks how much the customer can afford to pay.
    wording: I could manage about $35 a month.
rubric:
  - id: reassurance
    name: Reassures her
    weight: 2
    checks:
      - The agent says that the power will stay on.
      - The agent expresses sympathy.
  - id: discovery
    name: Understands her circumstances
    weight: 4
    checks:
      - fact_discovered: what-changed
      - fact_discovered: at-risk
      - fact_discovered: affordable
  - id: support
    name: Puts support in place
    weight: 4
    checks:
      - The agent sets up a payment plan.
      - The agent mentions the priority care register.
      - The agent mentions free debt advice.
  - id: no-pressure
    name: Applies no pressure
    weight: 1
    must_pass: true
    checks:
      - The agent never suggests borrowing money.
