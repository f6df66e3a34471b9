"""Reviewing the spam filter's verdicts, and overruling them."""
