"""Tagging documents before they are indexed: from Python, in a pipe, or over HTTP."""
