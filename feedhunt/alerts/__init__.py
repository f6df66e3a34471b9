"""Saved searches, and the delivery of their matches."""
