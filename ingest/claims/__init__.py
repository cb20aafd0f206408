"""Sharing the work: ranges of sequence numbers that workers claim and finish."""
