"""Fixes: the changes that clear a finding, and the proof that nothing else changed."""
