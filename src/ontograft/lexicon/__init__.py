"""What a trigger means."""
