"""The simulator: plays a customer against a trainee or an AI agent."""
