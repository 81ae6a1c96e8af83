import pytest

from tests.calls.records import Records
from tests.support.servers import new_database, postgres
from tests.support.stack import start_stack


@pytest.fixture(scope="package")
def postgres_stack(shared_model, tmp_path_factory):
    with postgres() as server:
        environment = shared_model.environment | {"SPARRING_DATABASE_URL": new_database(server)}
        with start_stack(tmp_path_factory.mktemp("postgres"), environment) as stack:
            yield stack


@pytest.fixture(params=["shared_stack", pytest.param("postgres_stack", marks=pytest.mark.slow)])
def either_stack(request, model):
    """The services on SQLite, and again on PostgreSQL."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def records(either_stack):
    with either_stack.client(either_stack.key("manager", name="Mia")) as client:
        yield Records(client)
