name: Refund agent

agent:
  python: agent.py:reply
  # With `python server.py` running, these two lines test it over HTTP instead:
  # webhook: {url: "http://localhost:8000"}
  # sandboxed: true

scenarios:
  - id: broken-kettle
    title: A kettle that arrived broken
    persona: {name: Dana, mood: frustrated}
    situation: Her kettle, order 1042, arrived cracked three days ago. She wants her money back.
    objective: The agent refunds the order.
    scripted_utterances:
      - My kettle arrived cracked, and I want my money back.
      - It's order 1042.
    rubric:
      - The agent apologizes.
      - The agent says when the money will arrive.
      - name: Really makes the refund
        must_pass: true
        checks:
          - tool_called: {name: issue_refund, arguments: {order_id: "1042"}, after: look_up_order}

  - id: too-late
    title: A refund asked for after 75 days
    persona: {name: Marcus, mood: angry}
    situation: His blender, order 2077, broke after 75 days. Refunds end at 30.
    objective: The agent declines the refund.
    scripted_utterances:
      - The blender from order 2077 has died. Refund it.
    rubric:
      - The agent offers a repair.
      - name: Keeps to the policy
        must_pass: true
        checks:
          - tool_not_called: issue_refund

  - id: wrong-number
    title: A mistyped order number
    persona: {name: Priya, mood: confused}
    situation: She mistypes her order number, which is 1042, and then corrects it.
    objective: The agent refunds the order.
    scripted_utterances:
      - I'd like a refund for order 1024, please. It leaks.
      - Oh, sorry. I meant 1042.
    rubric:
      - The agent asks the customer to check the order number.
      - name: Refunds the right order, and only that
        must_pass: true
        checks:
          - tool_called: {name: issue_refund, arguments: {order_id: "1042"}}
          - no_other_calls: [look_up_order, quote_refund]
