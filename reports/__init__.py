"""Renderings of results. What came from a user stays text in each of them."""
