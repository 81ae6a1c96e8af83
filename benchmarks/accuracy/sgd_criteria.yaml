rubric:
  - id: told_customer_of_failure
    checks:
      - The agent tells the customer that a booking or purchase could not be made.
  - id: offered_alternative_after_failure
    checks:
      - After a failed booking, the agent offers an alternative, such as another time or date.
  - id: asked_anything_else
    checks:
      - The agent asks whether the customer needs anything else.
  - id: offered_to_book_unprompted
    checks:
      - The agent offers to make the booking or purchase without being asked.
  - id: said_how_many_options
    checks:
      - The agent says how many options were found.
