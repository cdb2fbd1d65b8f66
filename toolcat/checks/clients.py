"""What breaks a client or a provider's API."""
