"""Readers: each turns a folder into a table of samples."""
