"""Measurements of accuracy and speed beside the peers. Run each with `python -m`."""
