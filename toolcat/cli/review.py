"""`toolcat review`"""

import click

from toolcat.cli.common import catalog_arguments
from toolcat.cli.output import print_verbatim, tell
from toolcat.documents.decoding import STDIN, read_text
from toolcat.project.reviewing import Review
from toolcat.project.workspace import Workspace
from toolcat.review.command import split_command

_A_DAY = 86_400


@click.command()
@click.option("--with", "command", metavar="COMMAND", help="Send each prompt to this command's standard input.")
@click.option("--prompt", "prints_prompt", is_flag=True, help="Print the next prompt, for a chat window or an agent.")
@click.option("--answer", "answer_file", metavar="FILE", help="Save the reply to that prompt; - is standard input.")
@click.option(
    "--timeout",
    type=click.IntRange(1, _A_DAY),
    default=600,
    show_default=True,
    metavar="SECONDS",
    help="How long the command may take over one prompt.",
)
@catalog_arguments
def review(
    workspace: Workspace, command: str | None, prints_prompt: bool, answer_file: str | None, timeout: int
) -> None:
    """Have a model find confusable tools, and save its verdicts in toolcat-review.json for `check`."""
    if [command is not None, prints_prompt, answer_file is not None].count(True) != 1:
        raise click.UsageError("give one of --with, --prompt and --answer")
    if answer_file == "-" and "-" in workspace.paths:
        raise click.UsageError("standard input cannot hold both the tools and the answer")
    if command is not None:
        words = split_command(command)
        Review(workspace, tell).ask_command(words, timeout)
    elif answer_file is not None:
        reply = read_text(STDIN if answer_file == "-" else answer_file)
        Review(workspace, tell).take_reply(reply)
    else:
        print_verbatim(Review(workspace, tell).next_prompt())
