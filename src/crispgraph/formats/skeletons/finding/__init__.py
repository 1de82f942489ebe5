"""From a path to entries: files, with their labels, subjects, splits and marks."""
