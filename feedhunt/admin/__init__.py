"""Running an installation: signing in, status, backups and moving to a cluster."""
