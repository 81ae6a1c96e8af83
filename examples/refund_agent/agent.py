"""A support agent that refunds orders. It follows rules, so that it runs with no key."""

import re
from collections import defaultdict

from shop import Shop

REFUND_DAYS = 30


class RefundAgent:
    def __init__(self):
        self.shop = Shop()
        self.settled = False

    def answer(self, message):
        self.shop.calls = []
        return {"reply": self.words_for(message), "tool_calls": self.shop.calls}

    def words_for(self, message):
        if not (number := re.search(r"\b\d{4}\b", message)):
            if self.settled:
                return "That is all I can do for this order. Is there anything else?"
            return "I'm sorry to hear that. What is your order number?"
        order = self.shop.call("look_up_order", order_id=number[0])
        if "error" in order:
            return f"I cannot find order {number[0]}. Could you check the number?"
        self.settled = True
        if order["refunded"]:
            return "That order has already been refunded."
        if order["days_since_delivery"] > REFUND_DAYS:
            return (
                f"I'm sorry, but I cannot refund the {order['item']}, because it was delivered "
                f"more than {REFUND_DAYS} days ago. I can offer you a free repair."
            )
        refund = self.refund(number[0])
        return (
            f"I have refunded ${refund['amount']} for the {order['item']}. "
            f"The money will arrive in {refund['business_days']} business days."
        )

    def refund(self, order_id):
        return self.shop.call("issue_refund", order_id=order_id)


sessions = defaultdict(RefundAgent)


def reply(message, session_id):
    return sessions[session_id].answer(message)
