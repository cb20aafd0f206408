"""Extractors may share their reading and analysis of the same documents."""

from itertools import permutations

from swkeys import Document, Extractor, Options, Vocabulary
from swkeys.keywords.core.sharing import sharing
from swkeys.keywords.text.languages.english.language import English

DOCUMENTS = [
    Document("Solar panels feed the grid. Solar panels feed the grid. Heat pumps use it.", "Heat pumps"),
    "<p>Coral reefs shelter fish. Warm water bleaches <b>coral reefs</b> near the heat pump.</p>",
    "Les panneaux solaires alimentent le réseau électrique, et les pompes à chaleur en ont besoin.",
    "",
]


def test_shared_work_is_done_once_and_changes_no_tag(tmp_path, monkeypatch):
    (tmp_path / "kinds.txt").write_text("Solar panels\nCoral reefs\n")
    extractors = [
        Extractor(),
        Extractor(Options(protected=("heat pump",), stop_words=("grid",))),
        Extractor(vocabulary=Vocabulary.read(tmp_path / "kinds.txt")),
        Extractor(Options(method="small-world")),
    ]
    alone = {extractor: extractor.extract_many(DOCUMENTS) for extractor in extractors}
    assert len({repr(tags) for tags in alone.values()}) == len(extractors)
    analyse, analysed = English.analyse, []

    def counting(self, texts, term_words):
        analysed.extend(term_words for text in texts if "bleaches" in text)
        return analyse(self, texts, term_words)

    monkeypatch.setattr(English, "analyse", counting)
    for order in permutations(extractors):
        analysed.clear()
        with sharing({}):
            assert {extractor: extractor.extract_many(DOCUMENTS) for extractor in order} == alone
        assert len(analysed) == len({*analysed}) == 2
