"""Who may call, and how often: keys, roles and rate limits."""
