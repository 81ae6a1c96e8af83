"""Sparring for callers: the stubs, the SDK and the command line."""
