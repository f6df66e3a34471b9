from feedhunt.crawl.visit import Visit


def visit_site(visit: Visit) -> None:
    raise NotImplementedError


def visit_archive(visit: Visit) -> None:
    raise NotImplementedError
