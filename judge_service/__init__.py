"""The judge: scores any transcript against a rubric, and keeps call records."""
