"""Keeps an engine on one subject: how relevant a post is, which blogs join, and the queue of suggested ones."""
