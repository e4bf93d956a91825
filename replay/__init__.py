"""The engine, its rules, compatibility and the executable IR."""
