"""`mcp`."""

import sys

import click

from feedhunt.cli.common import Command, open_app, warn
from feedhunt.errors import UsageError


@click.command(cls=Command)
@click.option("--private", is_flag=True, help="Let the assistant read private blogs too.")
def mcp(private: bool) -> None:
    """Give an AI assistant read-only tools, as an MCP server on standard input and output.

    The assistant starts it. In its list of MCP servers, put:

    \b
    {"mcpServers": {"feedhunt": {"command": "feedhunt", "args": ["mcp"]}}}
    """
    try:
        from feedhunt.assistants.server import mcp_server
    except ImportError as error:
        if (error.name or "").partition(".")[0] not in ("mcp", "pydantic"):
            raise
        raise UsageError("`mcp` needs the extra mcp: run `pip install -e '.[mcp]'` in feedhunt's clone") from None
    server = mcp_server(open_app(), private=private)
    if sys.stdin.isatty():
        warn("Waiting for an MCP client on standard input; `feedhunt mcp --help` says how to connect one.")
    server.run()
