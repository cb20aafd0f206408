"""`make test-faults`: rounds of every fault, until there have been enough faults and writes."""

import time

import click

from tests.faults import network_faults as network
from tests.faults import process_faults as process
from tests.faults.audit import HARMS
from tests.faults.rig import Trial, servers
from tests.faults.test_faults import FAULTS

MOST_SECONDS_TO_RECOVER = 60


def one_round(random):
    *in_any_order, move, lose = FAULTS
    in_any_order += [process.fill_the_disk, network.stalled_writes]
    return [*random.sample(in_any_order, len(in_any_order)), move, lose]


@click.command()
@click.option("--writes", default=100_000, help="At least this many.")
@click.option("--faults", default=30, help="At least this many.")
@click.option("--rate", default=300, help="Writes a second.")
@click.option("--lateness", default=75, help="Seconds after which lost writes arrive.")
@click.option("--seed", default=0)
@click.option("--chunks", is_flag=True, help="Documents have parents, and nested objects with tags.")
def main(writes, faults, **of_trial):
    started, recoveries = time.monotonic(), []
    with servers(heap="1g") as own, Trial(own, workers=2, **of_trial) as trial:
        print(f"{'fault':32}{'over after':>12}{'tagging after':>15}{'writes':>10}")

        def suffer(fault):
            over, recovered = trial.suffer(fault)
            recoveries.append(recovered)
            print(f"{fault.__name__:32}{over:10.1f} s{recovered:13.1f} s{trial.writes:10,}", flush=True)

        while len(recoveries) < faults or trial.writes < writes:
            for fault in one_round(trial.random):
                suffer(fault)
            own.second.start()
            trial.wait_for_replicas()
        harmed = trial.finish(seconds=300)
        harmed = harmed or trial.owner.audit_a_restored_snapshot()
        rejected = [
            outcome for writer in trial.writers for outcome in writer.rejected
        ] + trial.owner.complaints
        documents = sum(bool(sent.source) for writer in trial.writers for sent in writer.ledger.values())
    seconds = time.monotonic() - started
    print(f"{trial.writes:,} writes, {documents:,} documents, {len(recoveries)} faults, {seconds:.0f} s")
    print(", ".join(f"{len(harmed.get(harm, ()))} {harm}" for harm in HARMS), f"and {len(rejected)} rejected")
    print("The owner's requests that succeeded:", dict(trial.owner.done))
    print(f"Slowest recovery: {max(recoveries):.1f} s from the start of its fault")
    for outcome in rejected[:20]:
        print(f"rejected: {outcome}")
    for harm, names in harmed.items():
        print(f"{harm}: {sorted(names)[:20]}")
    raise SystemExit(bool(harmed or rejected or max(recoveries) > MOST_SECONDS_TO_RECOVER))


if __name__ == "__main__":
    main()
