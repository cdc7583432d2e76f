"""A curator's decisions: checking them, replaying them, and what they teach."""
