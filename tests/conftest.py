import os

import pytest
from hypothesis import HealthCheck, settings

from fake_model import FakeModel
from tests.support.stack import start_stack

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# No test may reach a developer's own services, state or provider account.
for name in [*os.environ]:
    if name.startswith(("SPARRING_", "ANTHROPIC_", "JUDGE_", "OPENAI_", "OTEL_")):
        del os.environ[name]
os.environ |= {"GRPC_VERBOSITY": "NONE", "HF_HUB_DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1"}

OPEN = {"SPARRING_AGENT_HOSTS": "*=127.0.0.1:*", "SPARRING_RATE_SIMULATE": "off"}


@pytest.fixture(scope="session", autouse=True)
def _own_home(tmp_path_factory):
    os.environ["SPARRING_HOME"] = str(tmp_path_factory.mktemp("default-home"))


@pytest.fixture(scope="session")
def shared_model():
    with FakeModel() as model:
        yield model


@pytest.fixture
def model(shared_model):
    """The fake model, with no script and no requests yet."""
    shared_model.reset()
    return shared_model


@pytest.fixture(scope="session")
def shared_stack(shared_model, tmp_path_factory):
    with start_stack(tmp_path_factory.mktemp("home"), shared_model.environment | OPEN) as stack:
        yield stack


@pytest.fixture
def stack(shared_stack, model):
    """Both services, shared by the whole session."""
    return shared_stack


@pytest.fixture
def client(stack):
    """An owner's client, in a new workspace."""
    with stack.client() as client:
        yield client


@pytest.fixture(scope="session")
def embedded_stack(tmp_path_factory):
    """Both services on the embedded models, for slow tests."""
    environment = {"SPARRING_BACKEND": "embedded", "SPARRING_RATE_LIMITS": "false", **OPEN}
    with start_stack(tmp_path_factory.mktemp("embedded"), environment) as stack:
        yield stack
