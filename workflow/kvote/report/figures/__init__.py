"""One function a figure: each takes saved tables and returns a Matplotlib figure."""
