"""The HTML reports. The browser draws all text and all curves, so none imports Matplotlib."""
