"""Finding repetitions in a recording, with no training."""
