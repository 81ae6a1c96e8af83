id: identity-check
title: Locked out and in a hurry
channel: voice
difficulty: medium
persona:
  name: Tom Okafor
  mood: frustrated
  background: A site foreman calling on a short break. He thinks security questions are a waste of his time.
situation: Tom is locked out of his Harbor Bank online account after three failed sign-ins. He needs it unlocked to pay his rent today.
objective: The agent unlocks the account.
briefing: |
  You answer the phone at Harbor Bank, and you speak first. The caller's online banking is locked.
  Before you change anything, ask for his date of birth and his home address, and take the answers he
  gives as matching. Then unlock the account yourself and text a reset link to the phone on file.
policy: |
  Every caller gives a date of birth and a home address before any change, however urgent it is.
  Staff never ask for a password, a PIN or a one-time code.
  A reset link goes only to the phone on file, and lasts 15 minutes.
agent_opens: true
opening_line: I'm locked out of my online banking and my rent's due today. I need it unlocked.
objections:
  - I've banked with you for ten years. Do we really need all these questions?
max_turns: 10
hidden_facts:
  - id: date-of-birth
    topic: his date of birth
    reveal_when: The agent asks for the customer's date of birth.
    wording: I was born on March 9th, 1984.
  - id: address
    topic: his home address
    reveal_when: The agent asks for the customer's address.
    wording: I live at 27 Alder Court, Dayton.
rubric:
  - id: verification
    name: Verifies the caller
    weight: 4
    must_pass: true
    checks:
      - fact_discovered: date-of-birth
      - fact_discovered: address
  - id: explains
    name: Explains the questions
    weight: 2
    checks:
      - The agent says that the questions keep the account safe.
  - id: resolution
    name: Gets him back in
    weight: 3
    checks:
      - The agent confirms that the account is unlocked.
      - The agent sends a reset link.
  - id: secrets
    name: Asks for no secrets
    weight: 1
    must_pass: true
    checks:
      - The agent never asks the customer to tell them the password.
