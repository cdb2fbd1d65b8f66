"""Rules, their checks, baselines and reports."""
