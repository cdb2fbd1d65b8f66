"""Token and tool budgets."""
