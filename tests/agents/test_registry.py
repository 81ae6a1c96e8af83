import pytest

from simulator_service.agents.endpoints import AllowList
from sparring.contract.errors import Invalid
from sparring.contract.from_json import from_dict
from sparring.v1.agent_pb2 import AgentSpec
from tests.gate.batches import asked, scripted
from tests.support.stack import files_holding, new_workspace

AGENTS = "/api/v1/agents"


@pytest.fixture
def http(stack):
    with stack.http() as http:
        http.post(AGENTS, json={"id": "ada", "spec": {"prompt": "First prompt."}})
        http.post(f"{AGENTS}/ada/versions", json={"spec": {"prompt": "Second prompt."}})
        yield http


def simulate(http, agent_id="ada", **fields):
    body = {"scenarios": [scripted()], **fields}
    return http.post(f"{AGENTS}/{agent_id}/persona-simulation", json=body)


def test_the_report_names_the_version_whose_prompt_was_played(http, model):
    reports = [simulate(http).json(), simulate(http, candidate_version_id="v2").json()]
    assert [each["agent"]["versionId"] for each in reports] == ["v1", "v2"]
    assert reports[0]["agent"]["fingerprint"] != reports[1]["agent"]["fingerprint"]
    prompts = [each.body["system"][0]["text"] for each in asked(model, "agent")]
    assert prompts == ["First prompt.", "Second prompt."]


def test_a_rollback_undoes_promotions_in_order(http):
    http.post(f"{AGENTS}/ada/versions", json={"spec": {"prompt": "Third prompt."}})
    for version in ("v3", "v3", "v2"):
        http.post(f"{AGENTS}/ada/promote", json={"versionId": version})
    assert simulate(http).json()["agent"]["versionId"] == "v2"
    undone = [http.post(f"{AGENTS}/ada/rollback") for _ in range(3)]
    assert [each.json().get("liveVersionId") for each in undone] == ["v3", "v1", None]
    assert undone[2].status_code == 409


@pytest.mark.parametrize(
    ("agent", "version"), [("bob", ""), ("ada", "v9"), ("ada", "x1"), ("ada", "v" + "9" * 30)]
)
def test_an_unknown_agent_or_version_is_refused_before_any_spend(http, model, agent, version):
    assert simulate(http, agent, candidate_version_id=version).status_code == 404
    assert not model.requests


def test_an_id_is_taken_once(http):
    assert http.post(AGENTS, json={"id": "ada", "spec": {"prompt": "Other."}}).status_code == 409
    assert len(http.get(f"{AGENTS}/ada").json()["versions"]) == 2


def test_another_workspace_sees_nothing(http, stack):
    with stack.http() as other:
        assert other.get(AGENTS).json() == {"agents": []}
        tries = [other.get(f"{AGENTS}/ada"), other.delete(f"{AGENTS}/ada"), simulate(other)]
    assert [each.status_code for each in tries] == [404] * 3


@pytest.mark.parametrize(
    ("role", "status"), [("member", 403), ("manager", 403), ("developer", 200)]
)
def test_only_developers_register_and_simulate(stack, role, status):
    with stack.http(stack.key(role)) as http:
        assert http.post(AGENTS, json={"id": "ada", "spec": {"prompt": "Hi"}}).status_code == status
        assert simulate(http).status_code == status
        assert http.get(AGENTS).status_code == 200


def test_credentials_reach_the_agent_and_nobody_else(stack, deployed):
    secret = new_workspace()
    spec = deployed.openai(api_key=secret, headers={"X-Key": secret})
    spec["openai"]["url"] += f"?token={secret}"
    deployed.script = lambda seen: {"error": f"bad key {secret}"}
    with stack.http() as http:
        shown = [
            http.post(AGENTS, json={"id": "ada", "spec": spec}),
            http.post(f"{AGENTS}/ada/versions", json={"spec": spec}),
            http.get(f"{AGENTS}/ada"),
            simulate(http),
        ]
        assert [each.status_code for each in shown] == [200] * 4
        assert secret not in "".join(each.text for each in shown) + stack.log
        (seen,) = deployed.seen
        assert seen.path == f"/v1/chat/completions?token={secret}"
        assert (seen.headers["authorization"], seen.headers["x-key"]) == (
            f"Bearer {secret}",
            secret,
        )

        read_back = shown[1].json()["spec"]
        assert http.post(f"{AGENTS}/ada/versions", json={"spec": read_back}).status_code == 422
        http.delete(f"{AGENTS}/ada")
    assert not files_holding(secret, stack.home)


def test_a_key_in_a_urls_path_is_write_only_too(stack, deployed):
    spec = deployed.webhook(url=f"{deployed.url}/hooks/v2/b3otter9x/chat")
    with stack.http() as http:
        created = http.post(AGENTS, json={"id": "ada", "spec": spec})
        assert "otter" not in created.text + simulate(http).text
        read_back = created.json()["versions"][0]["spec"]
        assert read_back["webhook"]["url"] == f"{deployed.url}/hooks/v2/***/chat"
        assert http.post(f"{AGENTS}/ada/versions", json={"spec": read_back}).status_code == 422
    assert deployed.seen[0].path == "/hooks/v2/b3otter9x/chat"


def test_a_urls_fragment_is_not_read_back(stack, deployed):
    spec = deployed.webhook(url=f"{deployed.url}#otter")
    with stack.http() as http:
        created = http.post(AGENTS, json={"id": "ada", "spec": spec}).json()
    assert created["versions"][0]["spec"]["webhook"]["url"] == deployed.url


def test_a_key_in_a_webhooks_body_is_write_only_too(stack, deployed):
    template = {"q": "{{message}}", "auth": [{"key": "OTTER-7"}], "n": 3}
    spec = deployed.webhook(request_template=template)
    with stack.http() as http:
        created = http.post(AGENTS, json={"id": "ada", "spec": spec})
        assert "OTTER" not in created.text + simulate(http).text
        read_back = http.get(f"{AGENTS}/ada").json()["versions"][0]["spec"]
        assert read_back["webhook"]["requestTemplate"] == template | {"auth": [{"key": "***"}]}
        assert http.post(f"{AGENTS}/ada/versions", json={"spec": read_back}).status_code == 422
    assert deployed.seen[0].body["auth"] == template["auth"]


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"sandboxed": False}, "sandboxed"),
        ({"url": "http://localhost:{port}"}, "webhook.url"),
        ({"url": "http://user:word@127.0.0.1:{port}"}, "webhook.url"),
        ({"url": "127.0.0.1:{port}"}, "webhook.url"),
        ({"headers": {"x-key": "two\r\nlines"}}, "webhook.headers[x-key]"),
        ({"headers": {"Host": "elsewhere.test"}}, "webhook.headers"),
        ({"reply_path": "a[["}, "webhook.reply_path"),
        ({"request_template": {"q": "{{mesage}}"}}, "webhook.request_template"),
        ({"request_template": {"q": "hello"}}, "webhook.request_template"),
    ],
)
def test_an_unsound_endpoint_is_refused_and_never_called(http, deployed, change, field):
    spec = deployed.webhook()
    (spec if "sandboxed" in change else spec["webhook"]).update(change)
    spec["webhook"]["url"] = spec["webhook"]["url"].format(port=deployed.url.rpartition(":")[2])
    saved = http.post(f"{AGENTS}/ada/versions", json={"spec": spec}).json()
    inline = simulate(http, agent=spec).json()
    assert saved["error"]["details"][0]["field"] == f"spec.{field}"
    assert inline["error"]["details"][0]["field"] == f"agent.{field}"
    assert not deployed.seen


@pytest.mark.parametrize(
    ("workspace", "url", "allowed"),
    [
        ("acme", "https://Bot.Acme.test/chat", True),
        ("acme", "https://bot.acme.test:8443", False),
        ("other", "https://bot.acme.test", False),
        ("acme", "https://bot.acme.test.other.test", False),
        ("acme", "https://other.test/#@bot.acme.test", False),
        ("other", "http://shared.test:9000", True),
        ("other", "http://shared.test", False),
        ("acme", "http://[::1]:1234", True),
    ],
)
def test_the_allow_list_is_by_workspace_host_and_port(workspace, url, allowed):
    allow_list = AllowList(["acme=bot.acme.test", "*=shared.test:9000", "acme=[::1]:*"])
    spec = from_dict({"webhook": {"url": url}}, AgentSpec)
    if allowed:
        allow_list.check(workspace, spec, "")
    else:
        with pytest.raises(Invalid, match="SPARRING_AGENT_HOSTS"):
            allow_list.check(workspace, spec, "")
