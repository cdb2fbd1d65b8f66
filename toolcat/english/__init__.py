"""Words, names, sentences, summaries and parameter text."""
