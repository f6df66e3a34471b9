"""The one way to the network: limits, the address guard, robots.txt and pacing."""
