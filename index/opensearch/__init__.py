"""The engine of a cluster. OpenSearch stores, matches and counts; all analysis of text is ours."""
