import gc

import pytest

from service_kit.embedded import entailment, speaker


@pytest.fixture(scope="module", autouse=True)
def _unload_models():
    """They take gigabytes, which the rest of the suite has other uses for."""
    yield
    entailment._load.cache_clear()
    speaker._load.cache_clear()
    gc.collect()
