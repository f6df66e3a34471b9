"""Reviewing what the spam filter has decided, and overruling it."""
