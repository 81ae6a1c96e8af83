"""Stored practice calls, which survive a crash."""
