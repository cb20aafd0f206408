"""python -m training DATA [--scores] [--graphs]"""

import os
from collections.abc import Sequence
from pathlib import Path

import click

SEED = 1


def _print_row(name: str, scores: Sequence[float]) -> None:
    print(
        f"| {name} | {' | '.join(f'{score:.1f}' for score in scores)} | {sum(scores) / len(scores):.2f} |",
        flush=True,
    )


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--scores", is_flag=True, help="Write no model; print held-out scores and the ablation.")
@click.option("--graphs", is_flag=True, help="Write no model; print held-out scores with other graphs.")
def main(data: Path, scores: bool, graphs: bool) -> None:
    """Rebuilds keywords/data from the corpora in DATA."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # sums in one order, so that a rebuild gives the same model
    from swkeys.cli.local.packages import cache_folder, installed
    from swkeys.keywords.languages.registry import language_of
    from swkeys.keywords.scoring.blend.model import model_file, save_model
    from training.constructions import CONSTRUCTIONS, contributions_by
    from training.labelled import SETS, read_set
    from training.priors import PriorLearner, lexicon_vectors
    from training.ranker import Trainer
    from training.tagger import train_english
    from training.teacher import label_prose

    output, is_rebuild = Path(__file__).parents[1] / "keywords/data", not (scores or graphs)
    resources = installed("spacy-model-en_core_web_lg=3.8.0", "nltk_data=2022.05.27", "python=3.11")
    teacher, corpora = (
        next(resources.glob("lib/*/site-packages/en_core_web_lg/en_core_web_lg-*")),
        resources / "lib/nltk_data/corpora",
    )
    if is_rebuild:
        if not (labelled := cache_folder() / "labelled-prose.jsonl").exists():
            print("Labelling prose for the tagger; this takes a few minutes.", flush=True)
            label_prose(data, corpora, teacher, labelled.with_suffix(".part"))
            labelled.with_suffix(".part").rename(labelled)
        train_english(labelled, corpora, output, SEED)

    for language, names in SETS.items():
        sets = [read_set(data, name, language) for name in names]
        trainer = Trainer(
            sets, PriorLearner(sets, lexicon_vectors(teacher)) if language == "en" else None, SEED
        )
        if is_rebuild:
            save_model(output / model_file(language_of(language).ranker), trainer.fit())
            continue
        print(f"\n| F1@10 | {' | '.join(names)} | Mean |")
        if language == "en":
            _print_row("cross-validated", trainer.cross_validated())
        else:  # so few documents that the split matters
            for seed in range(1, 6):
                _print_row(
                    f"cross-validated, split {seed}", Trainer(sets, None, seed).cross_validated(folds=5)
                )
        if language == "en" and scores:
            _print_row("set unseen", trainer.unseen())
            for without in (["contribution"], ["contribution", "pagerank"], ["word_prior", "phrase_prior"]):
                _print_row(
                    f"cross-validated, without {' and '.join(without)}", trainer.cross_validated(without)
                )
                _print_row(f"set unseen, without {' and '.join(without)}", trainer.unseen(without))
        for construction in CONSTRUCTIONS if language == "en" and graphs else ():
            for labelled_set in sets:
                values = contributions_by(construction, labelled_set.described)
                labelled_set.described.signals["contribution"] = labelled_set.alone["contribution"] = values
            _print_row(construction, trainer.cross_validated())


main()
