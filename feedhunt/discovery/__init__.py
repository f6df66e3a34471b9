"""From a URL or a page to feeds and to further leads. Only `finder` causes requests."""
