"""Full-text search for posts: text analysis, a query language, ranking, and an embedded engine."""

from index.model import BlogHit, Document, Engine, Hit, IndexDamaged, Loader, QueryError, Request, Results, Standing

__all__ = ["BlogHit", "Document", "Engine", "Hit", "IndexDamaged", "Loader", "QueryError", "Request", "Results", "Standing"]
