"""Calls that feedhunt makes to be told of news, or to tell of it: WebSub hubs and webhooks."""
