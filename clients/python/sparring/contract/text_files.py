"""A person's file as text, or the reason why it cannot be."""

from pathlib import Path

from sparring.contract.errors import Invalid

MAX_BYTES = 16 * 2**20
NOT_UTF8 = "is not UTF-8 text; save it as UTF-8"


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    try:
        check_regular(path)
        with path.open("rb") as file:
            data = file.read(limit + 1)
        if len(data) > limit:
            raise Invalid(f"{path}: is larger than {limit // 2**20} MB")
        return data.decode("utf-8-sig")
    except OSError as error:
        raise Invalid(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise Invalid(f"{path}: {NOT_UTF8}") from None


def check_regular(path: Path) -> None:
    """A pipe or a device may never open, or never end."""
    if path.exists() and not path.is_file() and not path.is_dir():
        raise Invalid(f"{path}: is not a regular file; save it to one first")
