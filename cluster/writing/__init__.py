"""Writing to users' indices without harm."""
