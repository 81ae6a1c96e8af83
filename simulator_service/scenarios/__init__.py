"""The presets, and what may be shown of a scenario."""
