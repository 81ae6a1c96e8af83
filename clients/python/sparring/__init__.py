"""Sparring for callers: the stubs (`sparring.v1`), the SDK (`sparring.client`) and the CLI."""
