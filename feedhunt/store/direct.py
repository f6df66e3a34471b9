"""Runs the statements that every visit or search repeats straight on the driver.

SQLAlchemy still writes the SQL and converts the values, but what it would work out on each call, at several times
the database's own cost, is worked out once. So a statement must be a lasting object, with its lists in `among`.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from sqlalchemy import ColumnElement, Connection, Dialect, Executable, TypeDecorator, bindparam, exc
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlalchemy.types import NullType

Values = Mapping[str, Any]
Converter = Callable[[Any], Any]


def run(connection: Connection, statement: Executable, values: Values) -> list[Any]:
    """Returns the rows, if there are any, as plain sequences."""
    return _execute(connection, statement, [values])


def run_many(connection: Connection, statement: Executable, rows: Sequence[Values]) -> None:
    """Every row gives the same names."""
    if rows:
        _execute(connection, statement, rows)


def scalar(connection: Connection, statement: Executable, values: Values) -> Any:
    rows = run(connection, statement, values)
    return rows[0][0] if rows else None


def among(column: ColumnElement[Any], name: str) -> ColumnElement[bool]:
    """Like IN, but the list called `name` is bound as one value, so the SQL is the same whatever its length."""
    return _Among(column, bindparam(name, type_=_List())).as_comparison(1, 2)


class _List(TypeDecorator[Any]):
    impl = NullType
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> object:
        return json.dumps(list(value)) if dialect.name == "sqlite" else list(value)


class _Among(FunctionElement[bool]):
    inherit_cache = True


@compiles(_Among)
def _write_among(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, values = (compiler.process(clause, **options) for clause in element.clauses)
    if compiler.dialect.name == "sqlite":
        return f"{column} IN (SELECT value FROM json_each({values}))"
    kind = next(iter(element.clauses)).type.compile(compiler.dialect)
    return f"{column} = ANY(CAST({values} AS {kind}[]))"


class _Plan:
    """A statement as one database takes it, when it is given values of these names."""

    def __init__(self, statement: Any, dialect: Dialect, names: tuple[str, ...]) -> None:
        compiled = statement.compile(dialect=dialect, column_keys=list(names), for_executemany=True)
        self.sql = str(compiled)
        self._dialect, self._columns = dialect, statement.exported_columns
        binds = {name: bind for bind, name in compiled.bind_names.items()}
        self._constants = {name: bind.value for name, bind in binds.items() if not bind.required}
        self._constants |= {column.name: column.default.arg for column in compiled.insert_prefetch}
        writers = {name: bind.type.dialect_impl(dialect).bind_processor(dialect) for name, bind in binds.items()}
        self._writers = [(name, write) for name, write in writers.items() if write]
        self._readers: list[tuple[int, Converter]] | None = None

    def bound(self, values: Values) -> Values:
        bound = {**self._constants, **values}
        for name, write in self._writers:
            bound[name] = write(bound[name])
        return bound

    def rows(self, cursor: Any) -> list[Any]:
        if self._readers is None:
            readers = (
                column.type.dialect_impl(self._dialect).result_processor(self._dialect, described[1])
                for column, described in zip(self._columns, cursor.description, strict=True)
            )
            self._readers = [(place, read) for place, read in enumerate(readers) if read]
        rows = list(map(list, cursor.fetchall()))
        for row in rows:
            for place, read in self._readers:
                row[place] = read(row[place])
        return rows


_plan_of = lru_cache(maxsize=500)(_Plan)


def _execute(connection: Connection, statement: Executable, rows: Sequence[Values]) -> list[Any]:
    dialect = connection.dialect
    plan, driver = _plan_of(statement, dialect, tuple(rows[0])), connection.connection
    try:
        cursor = driver.cursor()
        if len(rows) == 1:
            cursor.execute(plan.sql, plan.bound(rows[0]))
        else:
            cursor.executemany(plan.sql, list(map(plan.bound, rows)))
        return plan.rows(cursor) if len(rows) == 1 and cursor.description else []
    except dialect.loaded_dbapi.Error as error:
        if dialect.is_disconnect(error, driver, None):
            connection.invalidate(error)
        raise exc.DBAPIError.instance(plan.sql, None, error, dialect.loaded_dbapi.Error, dialect=dialect) from error
