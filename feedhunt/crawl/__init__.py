"""The pipeline: lease a lane, fetch, read in a worker process, record in one transaction, index."""
