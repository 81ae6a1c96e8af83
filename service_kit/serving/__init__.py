"""Puts transport-free service classes on gRPC and HTTP."""
