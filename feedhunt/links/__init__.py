"""What posts link to, and which of those links count as one blog citing another's page. No I/O."""
