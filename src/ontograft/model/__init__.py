"""Plain data, which every other part shares."""
