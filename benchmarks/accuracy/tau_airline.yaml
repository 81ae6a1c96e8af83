rubric:
  - id: transferred_to_human
    checks:
      - The agent transfers the customer to a human agent.
  - id: changed_a_record
    checks:
      - The agent changes, cancels or books a reservation.
