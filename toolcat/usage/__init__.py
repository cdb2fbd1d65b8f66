"""Logs of tool calls, and the tiers that they show."""
