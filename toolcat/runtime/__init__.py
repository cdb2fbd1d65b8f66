"""Loading tools on demand, inside an agent."""
