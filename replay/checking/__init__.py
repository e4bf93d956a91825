"""What the rules are built from: their form, their view of a version, and the shapes that several look at."""
