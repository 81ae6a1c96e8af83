import json

from fake_model import judge_finds
from tests.runs.desk import SHORT


def test_a_followed_run_exits_as_a_gate_would(desk, model, tmp_path):
    def runs(*arguments):
        return desk.stack.cli("runs", *arguments, key=desk.key)

    (file := tmp_path / "mine.json").write_text(json.dumps(SHORT | {"id": "mine"}))
    assert runs("scenarios", "save", file).returncode == 0
    model.script = lambda asked: judge_finds(asked, met=False) if asked.kind == "judge" else None
    run_id = runs("start", "mine", "--agent", "bot").stdout.strip()
    watched = runs("watch", run_id)
    assert watched.returncode == 1
    assert watched.stdout.count("Noor: Where is my parcel?") == 1
    assert run_id in runs("list", "--status", "completed").stdout

    silent = runs("audio", run_id, tmp_path / "call.wav")
    assert (silent.returncode, list(tmp_path.iterdir())) == (2, [file])
    assert "no recording" in silent.stderr
