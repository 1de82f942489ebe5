"""Every public feature, timed beside its peers. See docs/speed.md."""
