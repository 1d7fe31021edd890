"""Preprocessing: each turns samples into images of one size."""
