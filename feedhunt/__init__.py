"""A feed-discovery crawler and blog search engine."""
