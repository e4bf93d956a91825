"""Reading C with clang."""
