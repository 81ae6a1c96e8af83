"""A simulation's report: its figures, and the forms that it is written in."""
