from fastmcp import FastMCP
from fastmcp.dependencies import Depends
from fastmcp.tools import Tool

# ruff: noqa: B008


class Branch(FastMCP):
    def __init__(self, town):
        super().__init__(town)

        @self.tool(description=f"Show when the branch in {town} is open.")
        def hours(day: str, clock=Depends(lambda: 12)):
            pass


def ping():
    """Check that the catalogue answers."""


app = FastMCP("library", tools=[Tool.from_function(ping, name="health")])
for town in ["north", "south"]:
    app.mount(Branch(town), town)


@app.tool
def withdrawn():
    """Be removed again."""


getattr(app, "local_provider", app).remove_tool("withdrawn")

if __name__ == "__main__":
    app.run()
