"""Calls in speech, and recordings of them.

`settings`, `phone` and `service` are light. The other modules need the `voice` extra, and are
imported only when there is audio to handle.
"""

import os

# Each library reads its switch once, when it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
