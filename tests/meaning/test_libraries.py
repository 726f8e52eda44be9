import gzip
from collections import defaultdict
from zipfile import ZipFile

import pytest

from bicmine import InputError
from bicmine.libraries import Library, read_library
from tests.shared import shared

GMT = 'réponse, "early"\tGO:1\tSEPT2\tARG5,6\tTP53\nrepair\t\tTP53\tATM\n'
OBO = """format-version: 1.2

[Term]
id: GO:0000001
name: root
namespace: biological_process

[Term]
id: GO:0000002
name: child
namespace: biological_process
alt_id: GO:0000009
is_a: GO:0000001 ! root

[Term]
id: GO:0000003
name: part
namespace: biological_process
relationship: part_of GO:0000002 ! child

[Term]
id: GO:0000004
name: regulator
namespace: molecular_function
relationship: regulates GO:0000002 ! child

[Term]
id: GO:0000005
name: old
namespace: biological_process
is_obsolete: true

[Typedef]
id: part_of
name: part of
"""


def annotation(gene, term, qualifier="involved_in", synonyms=""):
    fields = ["DB", f"ID-{gene}", gene, qualifier, f"GO:{term:07}", "PMID:1", "IDA", "", "P"]
    return "\t".join([*fields, "a, b", synonyms, "protein", "taxon:1", "20200101", "DB"]) + "\n"


GAF = "!gaf-version: 2.2\n" + "".join(
    [
        annotation("A", 3, synonyms="YAL1|both|B"),
        annotation("B", 9, synonyms="both"),
        annotation("C", 3, "NOT|involved_in"),
        annotation("D", 4),
        annotation("E", 5),
    ]
)


def read(folder, content, ontology=None, **options):
    (folder / "sets").write_bytes(content if isinstance(content, bytes) else content.encode())
    if ontology:
        (folder / "go.obo").write_text(ontology)
    return read_library(folder / "sets", ontology=ontology and folder / "go.obo", **options)


def sets_of(library):
    return {term: library.genes_of(term) for term in library.terms}


def quoted(text):
    rows = (line.replace('"', '""').split("\t") for line in text.splitlines())
    return "".join('"' + '"\t"'.join(row) + '"\n' for row in rows)


SAVED = {
    "plain": lambda text: text,
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "utf-16": lambda text: text.encode("utf-16"),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "padded": lambda text: text.replace("\n", "\t\t\t\n") + "\t\t\n\n",
    "padded by R": lambda text: text.replace("\n", "\tNA\tNA\n"),
    "quoted": quoted,
    "twice": lambda text: text * 2,
    "unended": lambda text: text.rstrip(),
    "commented": lambda text: "# made in 2022\n" + text,
}


@pytest.mark.parametrize("way", SAVED)
def test_a_gmt_file_reads_the_same_however_it_was_saved(tmp_path, way):
    library = read(tmp_path, SAVED[way](GMT))
    expected = {'réponse, "early"': ["ARG5,6", "SEPT2", "TP53"], "repair": ["ATM", "TP53"]}
    assert sets_of(library) == expected
    assert library.digest == read(tmp_path, GMT).digest != read(tmp_path, GMT + "x\t\tA").digest


@pytest.mark.parametrize("way", SAVED)
def test_annotations_rise_over_is_a_and_part_of_without_not_and_obsolete_ones(tmp_path, way):
    assert sets_of(read(tmp_path, SAVED[way](GAF), OBO)) == {
        "root (GO:0000001)": ["A", "B"],
        "child (GO:0000002)": ["A", "B"],
        "part (GO:0000003)": ["A"],
        "regulator (GO:0000004)": ["D"],
    }


def test_a_synonym_is_an_alias_only_if_it_names_one_gene(tmp_path):
    library = read(tmp_path, GAF, OBO, aspect="biological_process")
    aliases = {alias: library.genes[gene] for alias, gene in library.aliases.items()}
    assert aliases == {"ID-A": "A", "ID-B": "B", "YAL1": "A"}


def test_weights_are_dropped_and_a_zip_is_opened(tmp_path):
    with ZipFile(tmp_path / "Pathways.gmt.zip", "w") as archive:
        archive.writestr("Pathways.gmt", "repair\t\tTP53,1.0\tATM,0.5\tATM\n")
    library = read_library(tmp_path / "Pathways.gmt.zip")
    assert (library.name, sets_of(library)) == ("Pathways", {"repair": ["ATM", "TP53"]})


@pytest.mark.parametrize(("first", "second"), [("MYC", "JUN"), ("na", "na"), ("2", "3")])
def test_a_description_may_look_like_a_gene(tmp_path, first, second):
    lines = f"MYC targets\t{first}\t{second}\tFOS\nJUN targets\t{second}\t{first}\tFOS\n"
    assert read(tmp_path, lines).descriptions == [first, second]


@pytest.mark.parametrize(
    ("content", "ontology", "message"),
    [
        ("", None, "holds no gene sets"),
        ("a\t\tA\nb,,A,B\n", None, "line 2: .* has no tab"),
        ("a\t\tA\n\tabout\tB\n", None, "line 2: the term has no name"),
        ("G1\t0.1\t0.25\t1.5\nG2\t0.3\t2.5\t3.5\n", None, "measurements"),
        ("x\tA\tB\tC\ny\tB\tA\tC\n", None, "second column of sets holds genes"),
        (OBO, None, "is an ontology"),
        (GAF, None, "give its ontology too"),
        ("Yeast annotations\n" + GAF, None, "give its ontology too"),
        (GMT, OBO, "goes with a GAF file"),
        (GAF, GMT, r"no \[Term\]"),
        (GAF[:-40], OBO, "line 6: .* cut off"),
        (GAF + "".join(annotation("A", n) for n in range(20, 40)), OBO, "20 of the annotated"),
        (GAF, OBO.replace("name: root", "is_a: GO:0000003"), "its own ancestor"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_wrong_file_is_refused_with_its_cause(tmp_path, content, ontology, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content, ontology)


def test_a_stored_library_is_the_same(tmp_path):
    library = read(tmp_path, GAF, OBO)
    library.save(tmp_path / "library.npz")
    loaded = Library.load(tmp_path / "library.npz")
    assert (loaded.digest, loaded.source) == (library.digest, library.source)


def test_yeast_annotations_propagate_as_in_goatools(tmp_path):
    from goatools.anno.gaf_reader import GafReader
    from goatools.anno.update_association import update_association
    from goatools.obo_parser import GODag

    gaf, obo = shared("data/genesets/sgd.gaf.gz"), shared("data/genesets/go-basic.obo.gz")
    for packed in gaf, obo:
        (tmp_path / packed.stem).write_bytes(gzip.decompress(packed.read_bytes()))
    dag = GODag(str(tmp_path / obo.stem), optional_attrs={"relationship"}, prt=None)
    terms_of = defaultdict(set)
    for each in GafReader(str(tmp_path / gaf.stem)).associations:
        if "NOT" not in each.Qualifier and each.GO_ID in dag:
            terms_of[each.DB_Symbol].add(dag[each.GO_ID].id)
    update_association(terms_of, dag, relationships={"part_of"}, prt=None)

    library = read_library(gaf, ontology=obo)
    ours = defaultdict(set)
    for term, gene in zip(library.members.owners, library.members.indices, strict=True):
        ours[library.genes[gene]].add(library.descriptions[term])
    assert len(ours) > 6000
    assert ours == terms_of
    assert library.genes[library.aliases["YEL009C"]] == "GCN4"
