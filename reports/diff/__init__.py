"""The change report. `outline` decides what it says; the other modules only give that a form."""
