"""`swkeys setup`."""

from typing import TYPE_CHECKING, Any

import click

from swkeys.cli.connection_options import cluster_options
from swkeys.cli.output import echo, format_option, print_json
from swkeys.cli.setup_options import setup_options

if TYPE_CHECKING:
    from swkeys.cluster.connection import Cluster


@click.command("setup", short_help="Check an index and have the workers follow it.")
@click.argument("index")
@setup_options
@format_option()
@cluster_options
def command(cluster: "Cluster", index: str, chosen: dict[str, Any], output_format: str, **given: Any) -> None:
    """Check INDEX (an index, alias, pattern or data stream), add our mapping and store its settings.

    From then on, workers tag its new and changed documents. Run it again to change a setting: the others
    are kept, and the workers retag what the change affects.
    """
    import msgspec

    from swkeys.cluster.setups import Setup
    from swkeys.cluster.state import State
    from swkeys.ingest.setup import revised, set_up

    report = set_up(cluster, revised(index, State(cluster).get(Setup, index), chosen, **given))
    if output_format == "json":
        print_json(msgspec.to_builtins(report))
        return
    setup, count = report.setup, len(report.indices)
    indices = "" if report.indices == [index] else f" ({count} {'index' if count == 1 else 'indices'})"
    echo(f"Set up {index}{indices}: keywords of {', '.join(setup.fields)} go to {setup.target}.")
    for note in report.notes:
        echo(f"Note: {note}")
    echo("A running `swkeys worker` tags new and changed documents from now on.")
    if report.retagging:
        echo("The settings changed, so it also retags the documents that have tags.")
    if report.untagged:
        echo(f"Untagged documents already there: {report.untagged:,}. To tag them: swkeys backfill '{index}'")
