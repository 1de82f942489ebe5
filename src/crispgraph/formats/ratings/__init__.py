"""Ratings, and what else is known of their users and items."""
