"""What trackers of videos write, and videos themselves."""
