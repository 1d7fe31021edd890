"""Transformers from images to features."""
