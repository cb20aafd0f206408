"""`swkeys decisions`: counts, exports and imports what was decided in review."""

from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from swkeys.cli.learning import replaced_at_end
from swkeys.cli.options.connection import cluster_options
from swkeys.cli.output import echo, format_option, print_json
from swkeys.errors import SwkeysError

if TYPE_CHECKING:
    from swkeys.cluster.connection import Cluster


@click.command("decisions", short_help="Count, export or import a setup's decisions and lists.")
@click.argument("index")
@click.option(
    "--export",
    "destination",
    type=click.Path(path_type=Path, dir_okay=False),
    help="Write them to this file: JSON Lines to import, or a table to read if it ends in .csv.",
)
@click.option("--import", "source", type=click.File("rb"), help="Add those of an exported file.")
@click.option("--target", metavar="NAME", help="Take those of this further tag field.")
@format_option()
@cluster_options
def command(
    cluster: "Cluster",
    index: str,
    target: str | None,
    destination: Path | None,
    source: BinaryIO | None,
    output_format: str,
) -> None:
    """Count the documents of INDEX whose tags people or a language model decided on.

    An export holds those decisions and the word lists. An import adds them to what INDEX has.
    """
    from swkeys.cluster.decisions import PERSON, TEACHER, count_decisions
    from swkeys.review import transfer
    from swkeys.review.index import ReviewedIndex
    from swkeys.review.tags import Tags

    if destination and source:
        raise SwkeysError("Give --export or --import, not both.")
    reviewed, report, lines = ReviewedIndex(cluster, index), {}, []
    reviewed = reviewed.of_target(target) if target else reviewed
    if source:
        imported = transfer.import_decisions(
            reviewed, Tags(reviewed), source.read(transfer.LARGEST_IMPORT + 1)
        )
        reviewed.finish()
        report["imported"] = imported.model_dump(exclude={"event"})
        lines.append(
            f"Imported {imported.entries:,} list entries, and decisions for {imported.documents:,} documents."
        )
        if imported.skipped:
            lines.append(
                f"Skipped {imported.skipped:,} decisions, whose documents are missing or have another text."
            )
        if reviewed.problem:
            echo(reviewed.problem, err=True)
    with replaced_at_end(destination, []) as written:
        if destination and written:
            export = transfer.exported_as_csv if destination.suffix.lower() == ".csv" else transfer.exported
            with written.open("wb") as stream:
                stream.writelines(export(reviewed))
            lines.append(f"Wrote {destination}.")
    counts = {str(by): count_decisions(reviewed.state, reviewed.setup(), by) for by in (PERSON, TEACHER)}
    if output_format == "json":
        print_json(report | {"decisions": counts})
        return
    lines.append(
        f"Documents with decisions: {counts[PERSON]:,} by people, {counts[TEACHER]:,} by a language model."
    )
    for line in lines:
        echo(line)
