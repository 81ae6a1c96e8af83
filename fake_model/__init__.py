"""A stand-in for the model provider, on loopback, for tests and benchmarks.

It speaks the Messages API and chat completions, and refuses what the real API is documented to
refuse. It proves wiring and overhead, never quality, and is no part of the product.
"""

from fake_model.answers import Answer, Request, customer_says, judge_finds
from fake_model.server import FakeModel

__all__ = ["Answer", "FakeModel", "Request", "customer_says", "judge_finds"]
