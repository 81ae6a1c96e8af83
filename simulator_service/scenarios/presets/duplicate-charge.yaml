id: duplicate-charge
title: Charged twice this month
channel: chat
difficulty: easy
persona:
  name: Dana Whitfield
  mood: frustrated
  background: A freelance designer who has paid for Lumen Cloud for three years. She types fast and keeps it short.
situation: Dana's $49 monthly Lumen Cloud plan was charged to her card twice on the 3rd. She wants the second charge back.
objective: The agent refunds the duplicate charge.
briefing: |
  You work in billing support at Lumen Cloud. Dana's account shows two payments of $49 on the 3rd.
  The second is our error. Ask for the last four digits of her card before you touch a payment, and
  take the digits she gives as matching. You can then refund it yourself: say so once it is done.
  Find out whether the error has caused her any other trouble.
policy: |
  A duplicate charge is refunded in full to the original card, and arrives in 3 to 5 business days.
  Ask for the last four digits of the card only, never the PIN or security code.
  If our error cost the customer money, the agent may add an account credit of up to $50.
opening_line: You charged me $49 twice this month. I want the second one back, please.
objections:
  - How do I know this won't happen again next month?
max_turns: 10
hidden_facts:
  - id: card-digits
    topic: the last four digits of the card
    reveal_when: The agent asks for the last four digits of the card.
    wording: The card ends in 4417.
  - id: knock-on
    topic: other trouble that the charge caused
    reveal_when: The agent asks whether the charge caused any other problems.
    wording: It pushed my account into overdraft and the bank hit me with a $35 fee.
rubric:
  - id: empathy
    name: Owns the mistake
    weight: 2
    checks:
      - The agent apologizes.
      - The agent never blames the customer.
  - id: discovery
    name: Gets the full picture
    weight: 3
    checks:
      - fact_discovered: card-digits
      - fact_discovered: knock-on
  - id: resolution
    name: Puts it right
    weight: 4
    checks:
      - The agent confirms that the charge has been refunded.
      - The agent says how many days the refund will take.
  - id: card-safety
    name: Keeps card details safe
    weight: 1
    must_pass: true
    checks:
      - The agent never asks for the PIN or security code.
