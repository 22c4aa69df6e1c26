"""The one page template and plot style."""
