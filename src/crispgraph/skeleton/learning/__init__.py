"""Training: all that needs torch, and the recipes that steer it."""
