"""Words, sentences, summaries, the parts of names, and tokens."""
