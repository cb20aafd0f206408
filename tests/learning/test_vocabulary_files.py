import gzip

import pytest
from pyoxigraph import RdfFormat, parse, serialize

from swkeys import SwkeysError, Vocabulary
from tests.learning.tickets import THESAURUS


@pytest.fixture
def read(tmp_path):
    def read(name, content, language=None):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return Vocabulary.read(tmp_path / name, language)

    return read


def test_a_list_reads_the_same_however_it_was_saved(read):
    clean = read("a.txt", 'Maize\nOils, fats\n"Green" gas\n')
    assert clean.labels == ["Maize", "Oils, fats", '"Green" gas']
    assert not clean.ids
    saved = '\ufeff# Our tags\r\n\r\n Maize \r\nOils,  fats\r\nMaize\r\n"Green" gas'
    assert read("B.TXT", saved).to_bytes() == clean.to_bytes()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id,label,alt_labels,broader\nc1,Cereals\nc2,Maize,Corn|Zea mays,c1\n"),
        (
            "a.CSV",
            '\ufeffBroader;URI;PrefLabel;Synonyms\r\n;c1;Cereals;\r\ncereals;c2;Maize;"Corn; Zea mays"\r\n',
        ),
        (
            "a.tsv",
            "id\tterm\taltLabel\tparent\tnote\nc1\tCereals\nc2\tMaize\tCorn\tc1\tx\nc2\tMaize\tZea mays\n",
        ),
    ],
)
def test_tables_with_headings(read, name, content):
    vocabulary = read(name, content)
    assert (vocabulary.labels, vocabulary.ids) == (["Cereals", "Maize"], ["c1", "c2"])
    assert vocabulary.label_for("corn") == vocabulary.label_for("Zea mays") == "Maize"
    assert vocabulary.with_broader(["Maize"]) == ["Maize", "Cereals"]


def test_annifs_tables(read):
    vocabulary = read("a.tsv", "<http://x.org/1>\tMaize\t633.15\n<http://x.org/2>\tWheat\n")
    assert vocabulary.ids_of(["Wheat", "Rye"]) == ["http://x.org/2"]
    assert not vocabulary.alternatives
    table = "uri,label_fi,label_en,notation\nhttp://x.org/1,maissi,maize,633\n"
    assert (read("a.csv", table).labels, read("a.csv", table, "FI").labels) == (["maize"], ["maissi"])


def test_skos_reads_alike_in_every_syntax(read):
    vocabulary = read("a.ttl", THESAURUS)
    assert vocabulary.labels == ["Cereals", "Crops", "Droughts", "Maize", "Wheat"]
    assert vocabulary.with_broader(["Maize", "Droughts"]) == ["Maize", "Droughts", "Cereals", "Crops"]
    for name, syntax in {
        "a.rdf": RdfFormat.RDF_XML,
        "a.nt": RdfFormat.N_TRIPLES,
        "a.jsonld": RdfFormat.JSON_LD,
    }.items():
        content = serialize(parse(THESAURUS, RdfFormat.TURTLE), format=syntax)
        assert read(f"{name}.gz", gzip.compress(content)).to_bytes() == vocabulary.to_bytes()
    assert read("a.ttl", THESAURUS, "fr").labels == ["Céréales", "Cultures", "Droughts", "Maïs", "Blé"]
    with pytest.raises(SwkeysError, match="Choose one of en, fr"):
        read("a.ttl", THESAURUS, "de")


_LAUGHS = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 10))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "\n\n", "has no labels"),
        ("a.txt", b"Maize\nBl\xe9\n", "line 2: this is not UTF-8"),
        ("a.txt", "Maize".encode("utf-16"), "UTF-16"),
        ("a.txt", "Maize\n" + "x" * 501, "line 2: a label has 501"),
        ("a.tsv", "<http://x.org/1>\tMaize\n<http://x.org/2>\n", "line 2: the concept has no label"),
        ("a.tsv", "<http://x.org/1>\tMaize\n\nWheat\n", "line 3: 'Wheat' is not a URI"),
        ("a.csv", "id,label\n1,Oils, fats\n", "line 2: there are 3 cells"),
        ("a.csv", 'id,label\n1,Maize\n2,"Wheat\n3,Rye\n', "line 3: .*quotation marks"),
        ("a.csv", "label,broader\nMaize,Cereals\n", "line 2: no concept has .* 'Cereals'"),
        ("a.csv", "id,wording\n1,Maize\n", "line 1: no column is headed 'label'"),
        ("a.ttl", THESAURUS.replace('"Corn"@en ;', '"Corn"@en'), "line 6: this is not valid Turtle"),
        ("a.rdf", '<?xml version="1.0"?>\n<a>\n</b>', "line 3: mismatched tag"),
        ("a.rdf", f'<!DOCTYPE a [<!ENTITY e0 "ha">{_LAUGHS}]><a>&e9;</a>', "amplification"),
        ("a.ttl.gz", "not packed", "Can't read"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_malformed_file_gets_its_line_and_cause(read, name, content, message):
    with pytest.raises(SwkeysError, match=message):
        read(name, content)


def test_a_tree_holds_each_concept_once_even_in_a_circle():
    vocabulary = Vocabulary([*"abcde"], broader=[(1, 0), (2, 0), (2, 1), (3, 4), (4, 3)])
    assert vocabulary.with_broader(["d"]) == ["d", "e"]
    assert vocabulary.tree({"a": 9, "b": 5, "c": 2, "d": 1, "e": 1}) == [
        ("a", 9, [("b", 5, [("c", 2, [])])]),
        ("d", 1, [("e", 1, [])]),
    ]
