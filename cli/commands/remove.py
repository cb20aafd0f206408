"""`swkeys remove`."""

from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from swkeys.cli.options.connection import cluster_options
from swkeys.cli.output import echo, format_option, print_json
from swkeys.cli.output.progress import progress_bar
from swkeys.errors import SwkeysError

if TYPE_CHECKING:
    from swkeys.cluster.connection import Cluster


@click.command("remove", short_help="Stop following an index, and on request take our fields out.")
@click.argument("index")
@click.option("--fields", is_flag=True, help="Also take the tags out of every document.")
@click.option("--decisions", is_flag=True, help="Agree that its decisions from review or teaching go too.")
@click.option(
    "--target", metavar="NAME", help="Remove only this further tag field, and go on with the others."
)
@format_option()
@cluster_options
def command(
    cluster: "Cluster", index: str, fields: bool, decisions: bool, target: str | None, output_format: str
) -> None:
    """Stop following INDEX and forget its settings. No document is deleted, and by default the tags stay."""
    from swkeys.ingest.remove import remove, remove_further

    with progress_bar(index) as show:
        if target:
            report = remove_further(cluster, index, target, fields=fields, decisions=decisions, show=show)
        else:
            report = remove(cluster, index, fields=fields, decisions=decisions, show=show)
    if output_format == "json":
        print_json(asdict(report))
    elif target:
        echo(f"{index} gets no more tags in {target}. Took it out of {report.cleared:,} documents.")
    elif fields:
        echo(f"{index} is not followed. Took the tags out of {report.cleared:,} documents.")
        echo("The empty mapping stays, since clusters can't drop one.")
    else:
        echo(f"{index} is no longer followed. To take its tags out too: swkeys remove '{index}' --fields")
    if report.left:
        reason = report.reason or "A writer keeps sending them with their tags."
        raise SwkeysError(f"{report.left:,} documents still have tags. {reason} Then run this again.")
