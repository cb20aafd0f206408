"""The text of queries and results. Nothing here talks to a cluster."""
