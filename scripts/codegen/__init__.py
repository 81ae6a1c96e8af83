"""All that is generated from the protos. `scripts/protos.py` runs it."""
