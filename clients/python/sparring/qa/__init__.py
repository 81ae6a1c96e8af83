"""Scoring files in bulk, and measuring the judge against labels."""
