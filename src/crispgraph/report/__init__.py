"""Results as files: tables, plots, animations, and in `pages/` the HTML reports."""
