import json

import pytest


@pytest.fixture
def saved(tmp_path):
    """Writes text, bytes or JSON data to a file of the given name."""

    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    return save
