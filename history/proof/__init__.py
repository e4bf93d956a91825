"""Has an independent compiler confirm a snapshot, from the tree's own files and the system's C library."""
