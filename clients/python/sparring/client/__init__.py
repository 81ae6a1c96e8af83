"""The SDK: `Client`, `AsyncClient`, and `connect`, which finds or starts the services."""

from sparring.client.clients import AsyncClient, Client
from sparring.client.connect import connect, connect_async
from sparring.client.practice import AsyncPractice, Practice

__all__ = ["AsyncClient", "AsyncPractice", "Client", "Practice", "connect", "connect_async"]
