"""What both services need: serving, keys, limits, logging, usage and model back ends."""
