"""The key store that this machine's settings name."""

from contextlib import AbstractContextManager, closing

from service_kit.access.store import open_key_store
from service_kit.settings import StoreSettings
from service_kit.storage.database import Database


def key_store() -> AbstractContextManager[Database]:
    return closing(open_key_store(StoreSettings()))
