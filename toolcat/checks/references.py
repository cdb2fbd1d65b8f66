"""References and required names that lead nowhere."""
