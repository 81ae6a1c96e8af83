from datetime import UTC, datetime

import pytest

from sparring.contract.errors import Invalid
from sparring.qa.manifest import Listing, load_manifest
from sparring.qa.sources import conversations, files_to_score
from tests.qa.files import row, rows_in


def manifest(folder, text):
    (folder / "list.csv").write_bytes(text.encode())
    return load_manifest(folder / "list.csv")


@pytest.mark.parametrize(
    "text",
    [
        "file,call_id,agent,started_at,team\ncalls/a.txt,007,Zoë,2027-01-31,north\n",
        "\ufeffFile;Call ID;Agent;Date;team;\r\n\r\ncalls\\a.txt; 007 ;Zoë;2027-01-31;north;",
        "file,id,agent,date,team\ncalls/a.txt,007,Zoë,1/31/2027 0:00,north",
        "file;id;agent;date;team\ncalls/a.txt;007;Zoë;31 Jan 2027;north",
        "```csv\nfile,id,agent,date,team\ncalls/a.txt,007,Zoë,2027-01-31,north\n```\n",
        'File\n\nteam\tPATH\tid\tagent\tdate\nnorth\t"calls/a.txt"\t007\tZoë\t2027-01-31T01:00+01',
    ],
)
def test_a_manifest_reads_alike_however_it_was_saved(tmp_path, text):
    (listing,) = manifest(tmp_path, text).values()
    start = datetime(2027, 1, 31, tzinfo=UTC)
    assert listing == Listing(
        tmp_path / "calls/a.txt", "007", "Zoë", "", start, "", {"team": "north"}
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,agent\na,b", "needs a header"),
        ("file,agent\n", "lists no files"),
        ("file,id,call_id\na,1,2", ":1: two columns"),
        ("file,agent\na,Lee, Ann", ":2: has more cells"),
        ("file,agent\n,Ann", ":2: names no file"),
        ("file\na\n./a", ":3: the file .* twice"),
        ("file,id\na,1\nb,1", ":3: the call id '1' is given twice"),
        ("file,date\na,01/02/2027", ":2: write started_at like"),
        ("file,date\na,January 2027", ":2: write started_at like"),
        ("file,date\na,Jan 31 09:30", ":2: write started_at like"),
        ("file,date\na,27/01/31", ":2: write started_at like"),
        ('file,agent\na,"Ann\nb,Bo', "quotes"),
    ],
)
def test_a_doubtful_manifest_is_refused_at_its_line(tmp_path, text, message):
    with pytest.raises(Invalid, match=message):
        manifest(tmp_path, text)


def test_a_file_is_refused_if_it_is_unlisted_or_one_id_would_name_many_calls(tmp_path):
    files = [rows_in(tmp_path, row("a"), row("b")), tmp_path / "other.txt"]
    many, unlisted = conversations(files, None, manifest(tmp_path, "file,id\nrows.jsonl,7"))
    assert "holds several calls" in many.error.message
    assert "is not in the manifest" in unlisted.error.message


def test_an_output_never_overwrites_a_named_transcript(tmp_path):
    with pytest.raises(Invalid, match="both"):
        files_to_score([tmp_path / "a.csv"], besides=[tmp_path / "x/../a.csv"])


def test_an_output_never_overwrites_a_transcript_in_a_named_folder(tmp_path):
    (tmp_path / "call.csv").write_text("speaker,text\nAgent,Hi.\nCustomer,Hello.\n")
    with pytest.raises(Invalid, match="both as a transcript"):
        files_to_score([tmp_path], besides=[tmp_path / "call.csv"])


def test_files_of_one_name_are_different_calls_and_the_first_keeps_its_id(tmp_path):
    for folder in ("2027/01", "2027/02", "2028/01"):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "call.txt").write_text("Agent: Hello.\nCustomer: Hi.")
        rows_in(tmp_path / folder, row("own"))
    found = conversations(files_to_score([tmp_path], besides=[]), None, None)
    assert [each.id for each in found] == [
        *("call.txt", "own"),
        *("02/call.txt", "own"),
        *("2028/01/call.txt", "own"),
    ]
