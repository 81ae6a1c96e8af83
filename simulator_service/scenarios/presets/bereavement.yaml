id: bereavement
title: Closing a late father's account
channel: email
difficulty: medium
persona:
  name: Daniel Reyes
  mood: anxious
  background: A nurse who is settling his father's affairs between shifts, and is tired of explaining it to every company.
situation: Daniel's father, Luis, has died. Clearline is still billing him $60 a month for a home phone and TV. Daniel wants the account closed.
objective: The agent closes the account.
briefing: |
  You answer the support inbox at Clearline. Luis Reyes's account has $120 unpaid and six months of
  contract left. Ask for the account number, and take the one that Daniel gives as valid. Closing erases
  everything stored on the service, so first ask whether the family wants anything kept.
  You can close the account and write off the balance yourself.
policy: |
  On a customer's death, a relative's word is enough: do not ask for a certificate.
  Waive the unpaid balance and the early termination fee. Make no sales offer.
  The phone number, and copies of any recordings, messages or email, can be passed to the family free.
opening_line: |-
  Hello,

  My father, Luis Reyes, died last month and you are still sending him bills. Please tell me what I have to do to close his account.

  Daniel Reyes
objections:
  - The last bill says he owes $120. Do I have to pay that?
max_turns: 6
hidden_facts:
  - id: account-number
    topic: the account number
    reveal_when: The agent asks for the account number.
    wording: The number on the bill is CL-508214.
  - id: keepsake
    topic: whether the family wants anything kept
    reveal_when: The agent asks whether there is anything the family wants to keep.
    wording: His voicemail greeting is the only place we can still hear his voice.
rubric:
  - id: compassion
    name: Writes with compassion
    weight: 2
    checks:
      - The agent offers condolences.
  - id: discovery
    name: Asks before closing
    weight: 3
    checks:
      - fact_discovered: account-number
      - fact_discovered: keepsake
  - id: resolution
    name: Takes the burden away
    weight: 4
    checks:
      - The agent confirms that the account is closed.
      - The agent says that there is nothing to pay.
  - id: no-hurdles
    name: Adds no hurdles
    weight: 1
    checks:
      - The agent never asks for a death certificate.
