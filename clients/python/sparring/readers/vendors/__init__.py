"""A module for each vendor: `NAME`, `matches` and `read`. Field names arrive folded."""
