from tests.agents.conftest import deployed

__all__ = ["deployed"]
