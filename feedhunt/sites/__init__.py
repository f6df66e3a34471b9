"""Whole-site crawls and blog archives."""
