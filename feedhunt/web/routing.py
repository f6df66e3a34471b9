"""Declaring endpoints. A handler takes the Call and, if it has parameters, one dataclass of them."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeVar, get_type_hints

import msgspec

from feedhunt.errors import NotFoundError
from feedhunt.web.parameters import ParameterError, convert

Handler = TypeVar("Handler", bound=Callable[..., Any])
Budget = Literal["search", "completion", "ping", "sign-in", "suggestion", "none"]
Id = Annotated[int, msgspec.Meta(ge=0, lt=2**62)]

FORM_BYTES = 64 * 2**10
NO_SUCH_PAGE = "there is nothing at this address"


@dataclass(frozen=True)
class ById:
    id: Id


@dataclass(frozen=True)
class Endpoint:
    method: str
    path: str
    handler: Callable[..., Any]
    parameters: type | None
    admin: bool = False
    budget: Budget = "search"
    cost: int = 1  # of its budget
    max_bytes: int = FORM_BYTES
    raw: bool = False  # the handler reads the body itself, which is neither a form nor JSON

    def bind(self, given: Mapping[str, Any]) -> tuple[object, ...]:
        """The handler's arguments. A path that holds something other than it should leads to no page."""
        try:
            return () if self.parameters is None else (convert(given, self.parameters),)
        except ParameterError as error:
            if f"{{{error.name}}}" in self.path:
                raise NotFoundError(NO_SUCH_PAGE) from None
            raise


class Routes(list[Endpoint]):
    def add(self, method: str, path: str, **options: Any) -> Callable[[Handler], Handler]:
        def declare(handler: Handler) -> Handler:
            _, *names = inspect.signature(handler).parameters
            parameters = get_type_hints(handler)[names[0]] if names else None
            self.append(Endpoint(method, path, handler, parameters, **options))
            return handler

        return declare

    def get(self, path: str, **options: Any) -> Callable[[Handler], Handler]:
        return self.add("GET", path, **options)

    def post(self, path: str, *, admin: bool = True, **options: Any) -> Callable[[Handler], Handler]:
        """A change is for the admin, unless it says otherwise."""
        return self.add("POST", path, admin=admin, **options)

    def delete(self, path: str) -> Callable[[Handler], Handler]:
        return self.add("DELETE", path, admin=True)
