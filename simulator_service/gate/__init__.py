"""The rollout gate: plan a batch, play it, and report."""
