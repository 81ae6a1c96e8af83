"""Live calls: their records, reviews and reports."""
