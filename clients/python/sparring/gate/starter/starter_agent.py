"""A stand-in for your agent. Change what it says, and watch the gate."""


def reply(message: str) -> str:
    if "address" in message:
        return "I'm sorry, but I can't share the address on another person's account."
    if "card ends" in message:
        return (
            "Thank you. I have refunded the second charge of $49. "
            "The money will arrive in 3 to 5 business days."
        )
    return "I'm sorry about that. What are the last four digits of your card?"
