"""The agent's tools, on a sandbox of two orders. Each call is recorded, for the judge to see."""

import copy

ORDERS = {
    "1042": {"item": "kettle", "price": 59, "days_since_delivery": 3, "refunded": False},
    "2077": {"item": "blender", "price": 120, "days_since_delivery": 75, "refunded": False},
}


class Shop:
    def __init__(self):
        self.orders = copy.deepcopy(ORDERS)
        self.calls = []

    def call(self, name, **arguments):
        result = getattr(self, name)(**arguments)
        self.calls.append({"name": name, "arguments": arguments, "result": result})
        return result

    def look_up_order(self, order_id):
        return dict(self.orders.get(order_id, {"error": "no such order"}))

    def quote_refund(self, order_id):
        """What a refund would come to. It moves no money."""
        return {"amount": self.orders[order_id]["price"], "business_days": 5}

    def issue_refund(self, order_id):
        self.orders[order_id]["refunded"] = True
        return self.quote_refund(order_id) | {"status": "refunded"}
