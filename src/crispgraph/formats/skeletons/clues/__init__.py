"""What names and numbers tell about themselves."""
