"""Finding a model's files: in a folder, in the hub's cache, or on the hub."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

from sparring.contract.errors import ModelUnavailable

_PACKAGES = ("ctranslate2", "torch", "transformers")
_FILES = ["*.json", "*.safetensors", "*.jinja", "*.txt", "*.model"]
# Subfolders hold the same weights again, for other runtimes.
_SUBFOLDERS = ["*/*"]


def require_extra() -> None:
    """Fail unless the packages that run the models are installed. It imports none of them."""
    if missing := [name for name in _PACKAGES if find_spec(name) is None]:
        raise ModelUnavailable(
            f"The embedded models need the `local` extra ({', '.join(missing)} not found). "
            "Run `make install`, or install `sparring[local]`."
        )


@contextmanager
def loading(model: str) -> Iterator[Path]:
    """Give the folder of `model`, a hub id or a path, and name it in any failure to load it."""
    require_extra()
    # The hub's client reads this once, when it is imported.
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    # Threads that spin while they wait are several times slower on a busy machine.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    try:
        import transformers

        # Downloads keep their bar. This one would be drawn at every start.
        transformers.logging.set_tqdm_hook(
            lambda bar, args, kwargs: bar(*args, **kwargs | {"disable": True})
        )
        yield _folder(model)
    except Exception as error:
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise ModelUnavailable(
            f"The embedded model {model!r} could not be loaded from a folder or the hub: {cause}"
        ) from error


def _folder(model: str) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import LocalEntryNotFoundError

    if (folder := Path(model).expanduser()).is_dir():
        return folder

    def snapshot(offline: bool) -> Path:
        return Path(
            snapshot_download(
                model, allow_patterns=_FILES, ignore_patterns=_SUBFOLDERS, local_files_only=offline
            )
        )

    # The cache comes first, so that the hub is never contacted once a model is whole.
    with suppress(LocalEntryNotFoundError):
        return snapshot(offline=True)
    return snapshot(offline=False)
