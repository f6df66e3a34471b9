"""The truth about sources, feeds, posts and verdicts. Each query takes the connection that it runs on."""
