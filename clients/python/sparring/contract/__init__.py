"""What callers and services agree on beyond the protos: errors, JSON, validation, files."""
