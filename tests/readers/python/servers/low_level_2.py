import anyio
from listed_tools import TOOLS
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server


async def list_tools(context, parameters):
    return types.ListToolsResult(tools=TOOLS)


async def serve():
    server = Server("library", on_list_tools=list_tools)
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())


if __name__ == "__main__":
    anyio.run(serve)
