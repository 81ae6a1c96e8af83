import pytest

from tests.runs.desk import Desk


@pytest.fixture
def desk(stack):
    """An owner in a new workspace that has a two-turn scenario and a prompt agent, `bot`."""
    return Desk(stack).furnished()
