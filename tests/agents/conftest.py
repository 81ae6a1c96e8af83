import pytest

from tests.agents.deployed import Deployed


@pytest.fixture
def deployed():
    with Deployed() as agent:
        yield agent
