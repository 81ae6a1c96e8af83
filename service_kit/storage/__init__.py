"""SQLite or PostgreSQL, migrated on opening."""
