"""Whatever a file holds, a reader returns a sound result or raises InputError."""

import contextlib
import gzip

import numpy as np
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

import genewake as gw
from genewake.io import as_expression, match_labels, read_gene_table, read_sample_table

NETWORK = gw.as_network([("A", "B"), ("B", "7157"), ("7157", "NA")])
WORDS = [
    *("A", "B", "b", "7157", "NA", "", "", " ", "-", "#", "!", '"', '"A"', "é", "'=", "TRUE", "²"),
    *("0", "1", "2", "0.5", "0,5", "1,200", "-3", "inf", "1e999", "1.2.3", "#N/A", "x", "Total"),
    *("gene", "sample", "source", "target", "weight", "set", "padj", "pvalue", "logFC", "group"),
    *("protein1", "protein2", "combined_score", "taxid:1", "#1.2", "#1.3", "pp", "ZSTAT", "(u)"),
]
TABLES = st.builds(
    lambda rows, separator: "\n".join(map(separator.join, rows)).encode(),
    st.integers(1, 5).flatmap(
        lambda width: st.lists(
            st.lists(st.sampled_from(WORDS), min_size=width - 1, max_size=width), max_size=6
        )
    ),
    st.sampled_from("\t,; "),
)
WHOLE_FILES = [
    b'<graphml><key id="n" attr.name="name"/><key id="w" attr.name="weight"/><graph><node id="1">'
    b'<data key="n">A</data></node><node id="2"/><edge source="1" target="2"><data key="w">2</data>'
    b"</edge></graph></graphml>",
    b'[{"CXVersion":"2.0"},{"attributeDeclarations":[{"nodes":{"name":{"a":"n"}}}]},{"nodes":'
    b'[{"id":1,"v":{"n":"A"}},{"id":2}]},{"edges":[{"s":1,"t":2,"v":{"weight":2}}]}]',
    b"#1.3\n2\t3\t1\t1\nid\tabout\tx\ty\tz\ndose\tna\t1\t2\t3\nA\ta\t1\t2\t4\nB\tb\t3\t1\t2\n",
    b"gene,logFC,pvalue,padj\nA,1.5,0.001,0.01\nB,-2,0.5,0.9\nNA,0,NA,NA\n",
    b"protein1 protein2 combined_score\n1.A 1.B 900\n1.B 1.C 150\n",
    b"\t".join([b"db:A", b"db:B", *[b"-"] * 7, b"taxid:1", b"taxid:1", *[b"-"] * 4]),
    gzip.compress(b"A B\nB C\n", mtime=0),
]


@st.composite
def damaged(draw):
    content = draw(st.sampled_from(WHOLE_FILES))
    start = draw(st.integers(0, len(content)))
    patch = draw(st.sampled_from([*WORDS, "\n", "\t", "[]", "{}", "null"])).encode()
    return content[:start] + patch + content[start + draw(st.sampled_from([0, 1, 3, 999])) :]


def check_network(path):
    network = gw.read_network(path)
    weights = network.adjacency.data
    assert network.genes.is_unique
    assert "" not in network.genes
    assert len(weights)
    assert (np.isfinite(weights) & (weights > 0)).all()
    assert not network.adjacency.diagonal().any()


def check_labels(path, **options):
    labels = gw.read_labels(path, **options)
    assert labels.values.shape == (len(labels.genes), len(labels.sets))
    assert labels.sets.is_unique
    assert np.isfinite(match_labels(NETWORK, labels).values.data).all()


def check_expression(path, genes_in):
    assert not np.isinf(as_expression(gw.read_expression(path, genes_in=genes_in)).stored).any()


CHECKS = {
    "network": (".txt", check_network),
    "SIF": (".sif", check_network),
    "labels": (".txt", check_labels),
    "sets": (".txt", lambda path: check_labels(path, labels_as="sets")),
    "GMT": (".gmt", check_labels),
    "ranked": (".rnk", check_labels),
    "genes in rows": (".txt", lambda path: check_expression(path, "rows")),
    "expression": (".txt", lambda path: check_expression(path, None)),
    "samples": (".txt", read_sample_table),
    "genes": (".txt", read_gene_table),
}


@pytest.mark.parametrize("reader", CHECKS)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(content=TABLES | damaged() | st.binary(max_size=30))
@example(content=b",,\n;")
@example(content=b"\nNA\nNA")
def test_no_file_breaks_a_reader(file, reader, content):
    suffix, check = CHECKS[reader]
    with contextlib.suppress(gw.InputError):
        check(file(content, f"fuzzed{suffix}"))
