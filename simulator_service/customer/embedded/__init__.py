"""The customer on small local models.

A small chat model cannot keep track of a conversation, so the work is split. An entailment model
reads what the agent did, code decides the customer's move, and the chat model puts it into words.
"""

from simulator_service.customer.embedded.improviser import EmbeddedImproviser

__all__ = ["EmbeddedImproviser"]
