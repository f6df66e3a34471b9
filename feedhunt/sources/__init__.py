"""Managing sources and feeds: adding, listing, pausing and removing them, and taking pings."""
