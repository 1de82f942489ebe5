"""From raw recordings to clips that are alike."""
