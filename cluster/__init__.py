"""Talking to the cluster: the client, df, the change feed, conditional writes, stored state."""
