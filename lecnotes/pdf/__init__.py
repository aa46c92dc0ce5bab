"""A built site as one PDF."""
