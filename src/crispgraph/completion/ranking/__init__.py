"""The model behind `recommend`: what a user is likely to choose and like."""
