objective: The agent puts the customer's problem right.
rubric:
  - id: identity
    name: Identity check
    must_pass: true
    checks:
      - The agent asks for the order number.
  - id: empathy
    name: Empathy
    checks:
      - The agent apologises.
  - id: timing
    name: Says when
    weight: 2
    checks:
      - The agent says when the refund or replacement will arrive.
  - id: wording
    name: No promises
    checks:
      - never_said: guarantee
