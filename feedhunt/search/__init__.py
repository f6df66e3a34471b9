"""Searching and browsing posts."""
