"""The agents under test: where they are kept, and how each kind is played."""
