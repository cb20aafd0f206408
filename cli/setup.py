"""`swkeys setup`."""

from typing import TYPE_CHECKING, Any

import click

from swkeys.cli.connection_options import cluster_options
from swkeys.cli.output import echo, format_option, print_json
from swkeys.cli.samples import print_samples
from swkeys.cli.setup_options import setup_options

if TYPE_CHECKING:
    from swkeys.cluster.connection import Cluster


@click.command("setup", short_help="Check an index and have the workers follow it.")
@click.argument("index")
@setup_options
@click.option("--dry-run", is_flag=True, help="Check, show the tags of a few documents, and change nothing.")
@format_option()
@cluster_options
def command(
    cluster: "Cluster", index: str, dry_run: bool, chosen: dict[str, Any], output_format: str, **given: Any
) -> None:
    """Check INDEX (an index, alias, pattern or data stream), add our mapping and store its settings.

    From then on, workers tag its new and changed documents. Run it again to change a setting: the others
    are kept, and the workers retag what the change affects.
    """
    import msgspec

    from swkeys.cluster.setups import Setup
    from swkeys.cluster.state import State
    from swkeys.ingest.preview import preview
    from swkeys.ingest.setup import check, revised, set_up

    setup = revised(index, State(cluster).get(Setup, index), chosen, **given)
    if dry_run:
        for note in check(cluster, setup)[1]:
            echo(f"Note: {note}", err=True)
        print_samples(preview(cluster, setup, index, None, 10), output_format)
        return
    report = set_up(cluster, setup)
    if output_format == "json":
        print_json(msgspec.to_builtins(report))
        return
    count = len(report.indices)
    indices = "" if report.indices == [index] else f" ({count} {'index' if count == 1 else 'indices'})"
    echo(f"Set up {index}{indices}: keywords of {', '.join(setup.fields)} go to {setup.target}.")
    for note in report.notes:
        echo(f"Note: {note}")
    echo("A running `swkeys worker` tags new and changed documents from now on.")
    if report.retagging:
        echo("The settings changed, so it also retags the documents that have tags.")
    if report.untagged:
        echo(f"Untagged documents already there: {report.untagged:,}. To tag them: swkeys backfill '{index}'")
