import anyio
from listed_tools import TOOLS
from mcp.server import Server
from mcp.server.stdio import stdio_server


async def serve():
    server = Server("library")

    @server.list_tools()
    async def list_tools():
        return TOOLS

    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())


if __name__ == "__main__":
    anyio.run(serve)
