"""Graphs as pictures. Nothing here needs the web stack or a cluster."""
