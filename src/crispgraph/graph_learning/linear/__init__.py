"""The linear models and baselines, fitted without gradient steps."""
