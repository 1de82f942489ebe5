"""Lists and dicts, from JSON and pickles."""
