"""What NIR keeps outside C headers: its tables, and the names that Mesa generates from them."""
