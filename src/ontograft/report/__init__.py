"""Renders an expansion for people."""
