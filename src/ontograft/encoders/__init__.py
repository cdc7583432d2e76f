"""Pretrained encoders: finding their files, and running them on text."""
