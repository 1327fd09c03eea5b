import dataclasses

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import genewake as gw
from genewake.ranking.inputs import as_prepared

FIRST = gw.as_network([("ATM", "TP53", 0.5), ("TP53", "MDM2", 1.0)])
SECOND = gw.as_network([("ATM", "TP53", 0.8), ("ATM", "CHEK2", 1.0)])


def test_each_network_lies_on_the_genes_of_all():
    prepared = as_prepared({"a": FIRST, "b": SECOND})
    assert list(prepared.network.genes) == ["ATM", "CHEK2", "MDM2", "TP53"]
    assert prepared.network.edges["weight"].tolist() == [1.0, 0.8, 1.0]
    assert prepared.degrees.tolist() == [2, 1, 1, 2]
    for name, network in {"a": FIRST, "b": SECOND}.items():
        assert prepared.layers[name].genes.equals(prepared.network.genes)
        assert_frame_equal(prepared.layers[name].edges, network.edges)


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_aliases_join_networks_of_other_identifiers(order):
    aliases = pd.Series({"472": "ATM", "7157": "TP53", "4193": "MDM2"})
    networks = {
        "a": dataclasses.replace(FIRST, aliases=aliases),
        "b": gw.as_network([("472", "4193"), ("472", "7157"), ("472", "999")]),
    }
    ranking = gw.rank({name: networks[name] for name in order}, ["4193"], method="raw")
    assert list(ranking.scores.index) == ["999", "ATM", "MDM2", "TP53"]
    assert ranking.degrees.tolist() == [1, 3, 2, 2]
    assert list(ranking.network_weights) == list(order)


def test_networks_that_share_no_gene_are_refused_unless_a_mapping_joins_them():
    networks = {"a": FIRST, "b": gw.as_network([("472", "4193")])}
    with pytest.raises(gw.InputError, match="cannot be joined"):
        gw.rank(networks, ["ATM"])
    ranking = gw.rank(networks, ["ATM"], mapping={"472": "ATM", "4193": "MDM2"})
    assert ranking.degrees.tolist() == [2, 2, 2]
