"""Loads the kernels ahead of the first document."""

import numpy as np

from swkeys.keywords.core.options import Options
from swkeys.keywords.extractor import Extractor
from swkeys.keywords.stages import Stages
from swkeys.keywords.taggers.blend import cues
from swkeys.keywords.taggers.blend.shortlist import shortlist
from swkeys.keywords.terms.profile.profile import Profile
from swkeys.keywords.terms.vectors.encoder import load_encoder
from swkeys.keywords.text.analysis.language import TermWords
from swkeys.keywords.text.analysis.records import to_code_points
from swkeys.keywords.text.languages import tagger
from swkeys.keywords.text.languages.detection import detect
from swkeys.keywords.text.languages.registry import language_of
from swkeys.keywords.text.languages.segmented import mark_ends

_ENGLISH = "Solar panels feed the grid. The grid feeds heat pumps. Solar panels and heat pumps are use-\nful."
_LABELS_READ = 200


def warm_up() -> None:
    """Compiles every kernel that is not cached yet. Call it before forking, so that it happens once."""
    for method in ("blend", "betweenness"):
        extractor = Extractor(Options(method=method, f0=1, protected=("heat pump",)))
        extractor.extract_many([_ENGLISH * times for times in range(1, 11)])
    Extractor(Options(method="small-world", f0=1)).extract(_ENGLISH)
    for method in ("pagerank", "keygraph"):
        Extractor(Options(method=method)).extract(_ENGLISH)
    _warm_up_other_languages()


def _warm_up_other_languages() -> None:
    """Compiles their kernels, without their dictionaries, which a worker on English never needs."""
    detect("Solar panels")
    batch = language_of("en").analyse([_ENGLISH], TermWords.NOUN_PHRASES)
    weights = np.zeros((1 << tagger.TABLE_BITS, tagger.ROLES), np.int8)
    tagger.assign_roles(batch.tokens, batch.words, batch.letters, weights)
    mark_ends(to_code_points("a"), b"1 1 ", np.zeros(1, np.uint8))
    listed = shortlist(Stages(Options()).propose(batch), Profile())
    cues.cue_odds(listed, np.zeros(1 << cues.TABLE_BITS, np.int8))


def warm_up_inputs(extractor: Extractor) -> None:
    """Loads any encoder or corrections, and reads any vocabulary's labels. These compile more kernels."""
    if extractor.options.encoder:
        load_encoder(extractor.options.encoder)
    if extractor.vocabulary:
        extractor.extract_many([". ".join(extractor.vocabulary.labels[:_LABELS_READ])])
    if extractor.vocabulary or extractor.options.encoder or extractor.corrections:
        extractor.extract_many([_ENGLISH])
