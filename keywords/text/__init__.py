"""From raw text to words, tokens and terms."""
