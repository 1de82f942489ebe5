"""Correspondence between shapes."""
