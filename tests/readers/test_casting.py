import pytest

from tests.readers.reading import conversation, refusal, said


@pytest.fixture
def chat(saved):
    def save(*speakers):
        return saved("chat.json", [{"speaker": each, "text": f"{each} here."} for each in speakers])

    return save


def roles(found):
    return [(role, text.removesuffix(" here.")) for role, text in said(found)]


@pytest.mark.parametrize(
    "agent", ["AGENT", "Agent 2", "Sam (agent)", "Agent Sam", "Customer Service", "assistant"]
)
def test_a_label_that_states_the_agent_needs_no_option(chat, agent):
    assert roles(conversation(chat("Dana", agent))) == [("customer", "Dana"), ("agent", agent)]


@pytest.mark.parametrize("other", ["Sam", "Desk", "User-Agent", "Speaker 1"])
def test_knowing_the_customer_does_not_make_the_other_the_agent(chat, other):
    assert "--agent" in refusal(chat("Customer", other))


def test_a_third_speaker_is_asked_about(chat):
    path = chat("Agent", "Customer", "Priya")
    assert "which side 'Priya' is on" in refusal(path)
    assert roles(conversation(path, "Agent, priya"))[2] == ("agent", "Priya")
    found = conversation(path, "Agent")
    assert roles(found)[2] == ("customer", "Priya")
    assert found.notes == ["Read as the customer: 'Customer', 'Priya'."]


def test_a_person_is_not_credited_with_what_a_bot_or_menu_said(chat):
    path = chat("IVR", "Bot", "Customer", "Agent")
    assert roles(conversation(path)) == [("customer", "Customer"), ("agent", "Agent")]
    assert roles(conversation(path, "bot")) == [("agent", "Bot"), ("customer", "Customer")]


def test_a_colleague_is_not_taken_for_the_customer(chat):
    found = conversation(chat("Agent 1", "Customer", "Agent 2"), "Agent 2")
    assert roles(found) == [("customer", "Customer"), ("agent", "Agent 2")]


def test_the_roles_can_be_turned_around(chat):
    found = conversation(chat("user", "assistant"), "user")
    assert roles(found) == [("agent", "user"), ("customer", "assistant")]


def test_a_name_may_hold_a_comma(chat):
    found = conversation(chat("Okafor, Sam", "Sam"), "Okafor, Sam")
    assert roles(found) == [("agent", "Okafor, Sam"), ("customer", "Sam")]


@pytest.mark.parametrize("agent", [None, "Agent"])
def test_one_speaker_is_refused(chat, agent):
    assert "only one speaker" in refusal(chat("Agent", "Agent"), agent)


@pytest.mark.parametrize(("speakers", "agent"), [(("Agent", "IVR"), None), (("A", "B"), "A,B")])
def test_one_side_alone_is_refused(chat, speakers, agent):
    assert "no customer speaks" in refusal(chat(*speakers), agent)


@pytest.mark.parametrize("speakers", [("Sam", "Dana"), ("Agent 1", "Agent 2", "Customer")])
def test_an_agent_option_that_matches_nobody_is_refused(chat, speakers):
    assert "--agent 'Sma' is not a speaker here" in refusal(chat(*speakers), "Sma")


def test_a_folders_agent_option_spares_files_that_state_their_roles(chat):
    path = chat("Agent", "Customer")
    assert roles(conversation(path, "spk_0"))[0] == ("agent", "Agent")
    assert "not a speaker" in refusal(path, "spk_0", insist=True)


def test_a_name_is_one_speaker_however_its_accent_was_saved(saved):
    path = saved("c.csv", "speaker,text\nAgent,Hi.\nRen\xe9,Hello.\nRene\u0301,Help.\n")
    assert [role for role, _ in said(conversation(path))] == ["agent", "customer", "customer"]


def test_a_customer_with_the_agents_name_is_not_graded(saved):
    path = saved("c.csv", "role,name,text\ncustomer,Joel,Refund me.\nagent,Priya,No.\n")
    assert said(conversation(path, "Joel")) == [("customer", "Refund me."), ("agent", "No.")]
    assert "--agent 'joel' is the customer here" in refusal(path, "joel", insist=True)


def test_an_agent_that_is_read_as_the_customer_is_pointed_out(chat):
    assert conversation(chat("Joel", "Agent"), "Joel").notes == ["Read as the customer: 'Agent'."]
