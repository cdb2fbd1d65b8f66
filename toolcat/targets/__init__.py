"""What clients and providers accept, and how they rename tools."""
