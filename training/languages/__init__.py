"""Makes the word lists and taggers of the languages other than English."""
