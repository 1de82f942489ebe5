"""From videos and cameras to joints. Only running it needs the `video` extra."""
