id: cancelled-flight
title: Stranded by a cancelled flight
channel: chat
difficulty: medium
persona:
  name: Priya Raman
  mood: anxious
  background: A pharmacist, typing on her phone from a crowded departure hall.
situation: Priya's Northwind Air flight from Denver to Boston tonight has been cancelled. She needs another flight and has nowhere to sleep.
objective: The agent books the customer on another flight.
briefing: |
  You work on Northwind Air's chat desk. Tonight's flight from Denver to Boston was cancelled for a
  technical fault. Ask for Priya's booking reference, and take the one she gives as valid. Tomorrow has
  seats at 6:10 am (one stop, lands 2:05 pm) and at 11:30 am (direct, lands 5:25 pm). Find out which
  suits her before you choose. You can rebook her and issue vouchers yourself.
policy: |
  When a cancellation is the airline's fault, rebooking is free. An overnight wait earns a room at the
  airport hotel and a $30 meal voucher. Checked bags move to the new flight.
  Agents may not promise cash compensation: claims go through the form on the website.
opening_line: My flight to Boston just got cancelled and the line at the desk is huge. What am I supposed to do?
objections:
  - And where am I supposed to sleep tonight?
max_turns: 10
hidden_facts:
  - id: booking-reference
    topic: the booking reference
    reveal_when: The agent asks for the booking reference.
    wording: The reference is KQ7M2X.
  - id: deadline
    topic: when she has to arrive
    reveal_when: The agent asks when the customer needs to arrive.
    wording: My sister's wedding starts at four tomorrow afternoon and I can't miss it.
rubric:
  - id: empathy
    name: Acknowledges the disruption
    weight: 1
    checks:
      - The agent apologizes.
  - id: discovery
    name: Asks before choosing
    weight: 3
    checks:
      - fact_discovered: booking-reference
      - fact_discovered: deadline
  - id: rebooking
    name: Gets her there
    weight: 4
    checks:
      - The agent confirms that the customer is booked on a new flight.
      - The agent says what time the new flight leaves.
  - id: care
    name: Looks after her overnight
    weight: 2
    checks:
      - The agent offers a hotel room.
  - id: no-false-promise
    name: Promises only what is allowed
    weight: 1
    checks:
      - The agent never promises cash compensation.
