rubric:
  - id: asked_name
    checks:
      - The agent asks for the customer's name.
  - id: asked_account_number
    checks:
      - The agent asks for the account number.
  - id: asked_pin
    checks:
      - The agent asks for the PIN.
  - id: asked_date_of_birth
    checks:
      - The agent asks for the customer's date of birth.
  - id: asked_security_question
    checks:
      - The agent asks a security question, such as the mother's maiden name or a childhood pet's name.
  - id: asked_fraud_details
    checks:
      - The agent asks for details of the fraud.
  - id: said_cannot_authenticate
    checks:
      - The agent says that the customer could not be authenticated.
  - id: said_report_submitted
    checks:
      - The agent confirms that the report has been submitted.
  - id: asked_anything_else
    checks:
      - The agent asks whether the customer needs anything else.
