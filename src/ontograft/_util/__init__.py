"""Helpers that know nothing of ontologies."""
