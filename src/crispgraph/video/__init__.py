"""Making recordings, from videos and from a camera."""
