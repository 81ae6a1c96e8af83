"""Checks in, findings out; then arithmetic."""
