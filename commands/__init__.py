"""One file for each command, and the pytest plugin: wiring only."""
