"""Labelling every frame of a whole recording, looking both ways."""
