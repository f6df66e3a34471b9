"""Statements that run for each feed must not read the whole store."""

from feedhunt.store import posts
from tests.support.cluster import embedded_only


@embedded_only
def test_queuing_a_feeds_new_posts_reads_only_those(app):
    statement = posts._QUEUE_NEWER
    with app.store.read() as connection:
        compiled = statement.compile(dialect=connection.dialect)
        plan = connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {compiled}", dict.fromkeys(compiled.binds, 1)).all()
    steps = [step for *_, step in plan if " posts" in step or " queued" in step]
    assert steps
    assert all("USING INTEGER PRIMARY KEY" in step for step in steps), steps
