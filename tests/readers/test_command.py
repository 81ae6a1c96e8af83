import json
import subprocess
import sys

from tests.readers.reading import SAMPLES

ROW = [{"role": "customer", "content": "\x1b[2J[red]Hi[/red]"}, {"role": "agent", "content": "Hi."}]


def transcript(*arguments):
    command = [sys.executable, "-m", "sparring.cli", "transcript", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_json_output_can_be_read_again(saved):
    first = transcript(SAMPLES / "vapi_webhook.json", "--json")
    assert json.loads(first.stdout)["transcript"][2]["toolCalls"][0]["name"] == "track"
    assert transcript(saved("again.json", first.stdout), "--json").stdout == first.stdout


def test_a_bad_row_is_bad_input_and_the_rest_is_shown(saved):
    result = transcript(saved("c.jsonl", f"{json.dumps(ROW)}\n{{\n{json.dumps(ROW)}"), "--json")
    assert (result.returncode, len(result.stdout.splitlines())) == (2, 2)
    assert "c.jsonl:2:" in result.stderr


def test_the_table_shows_markup_as_text_and_no_escape_codes(saved):
    result = transcript(saved("c.json", ROW))
    assert "[red]Hi[/red]" in result.stdout
    assert "\x1b" not in result.stdout
