"""The same agent after a careless edit. It says the very same words, and no money moves."""

from collections import defaultdict

from agent import RefundAgent


class BrokenAgent(RefundAgent):
    def refund(self, order_id):
        return self.shop.call("quote_refund", order_id=order_id)


sessions = defaultdict(BrokenAgent)


def reply(message, session_id):
    return sessions[session_id].answer(message)
