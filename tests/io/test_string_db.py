"""STRING's download and cache, against a server on the loopback interface."""

import gzip
import http.server
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import genewake as gw
from genewake.io import match_labels
from genewake.io.networks import string_db
from tests.io.plain import edges_of, said

GENES = ["TP53", "MDM2", "ATM", "NA"]
ALIASES = [
    (0, "ENSG00000141510", "Ensembl_gene"),
    (0, "7157", "Ensembl_HGNC_entrez_id"),
    (0, "P04637", "UniProt_AC"),
    (1, "7157", "KEGG_NAME_SYNONYM"),
    (1, "P04637", "Ensembl_UniProt"),
    (1, "HDM2", "Ensembl_HGNC_prev_symbol"),
    (1, "Q00000", "UniProt_AC"),
    (2, "Q00000", "UniProt_AC"),
    (2, "2B6H", "Ensembl_PDB"),
    (2, "472", "Ensembl_MGI_entrez_id"),
    (2, "545", "Ensembl_EntrezGene_Paralog"),
    (9, "999", "UniProt_DR_GeneID"),
]


def files_of(taxon):
    def protein(number):
        return f"{taxon}.ENSP0000000{number}"

    def links(*edges):
        both = [pair for a, b, score in edges for pair in ((a, b, score), (b, a, score))]
        rows = [f"{protein(a)} {protein(b)} {score}" for a, b, score in both]
        return ["protein1 protein2 combined_score", *rows]

    tables = {
        "protein.links": links((0, 1, 999), (0, 2, 700), (2, 3, 400)),
        "protein.physical.links": links((0, 1, 950)),
        "protein.info": [
            "#string_protein_id\tpreferred_name\tprotein_size\tannotation",
            *(f"{protein(at)}\t{gene}\t393\tA protein; of note" for at, gene in enumerate(GENES)),
        ],
        "protein.aliases": [
            "#string_protein_id\talias\tsource",
            *(f"{protein(at)}\t{alias}\t{source}" for at, alias, source in ALIASES),
        ],
    }
    return {
        f"/{kind}.v12.0/{taxon}.{kind}.v12.0.txt.gz": gzip.compress("\n".join(lines).encode())
        for kind, lines in tables.items()
    }


LINKS = "/protein.links.v12.0/9606.protein.links.v12.0.txt.gz"


class Mirror(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        content = self.server.files.get(self.path, 404)
        if isinstance(content, int):
            self.send_error(content)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(content) + self.server.withheld))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(no_way_out, monkeypatch):
    with http.server.HTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.files, server.asked, server.withheld = files_of(9606) | files_of(10090), [], 0
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv(string_db.URL_VARIABLE, f"http://127.0.0.1:{server.server_port}/")
        yield server
        server.shutdown()


def test_human_at_high_confidence_is_the_default_and_is_said(mirror):
    network = gw.as_network("string")
    assert edges_of(network) == {("MDM2", "TP53"): 0.999, ("ATM", "TP53"): 0.7}
    assert "human, taxon 9606; functional; confidence 0.7" in said(network.notes)


def test_one_download_serves_every_threshold_offline(mirror):
    gw.read_network("string")
    mirror.files.clear()
    for least, edges in [(0.4, 3), (400, 3), (0.701, 1), (0, 3)]:
        assert len(gw.read_network("STRING:human", min_weight=least).edges) == edges
    assert len(mirror.asked) == 3
    with pytest.raises(gw.InputError, match="Lower --min-weight"):
        gw.read_network("string", min_weight=1)


def test_species_and_physical_links(mirror):
    network = gw.read_network("string:10090:physical")
    assert edges_of(network) == {("MDM2", "TP53"): 0.95}
    assert "mouse, taxon 10090; physical" in said(network.notes)
    assert edges_of(gw.read_network("string", taxon=10090, interactions="physical")) == edges_of(
        network
    )
    assert all("/10090." in path for path in mirror.asked)


@pytest.mark.parametrize(
    "name", ["ENSG00000141510.17", "7157", "P04637", "ENSP00000000", "9606.ENSP00000000"]
)
def test_aliases(mirror, name):
    matched = match_labels(gw.read_network("string"), [name, "HDM2", "Q00000", "2B6H", "999"])
    assert matched.annotations["input_id"].dropna().to_dict() == {"TP53": name, "MDM2": "HDM2"}
    assert matched.not_found == ("2B6H", "999", "Q00000")


def test_entrez_ids_match_under_any_species_source_but_paralogs_do_not(mirror):
    matched = match_labels(gw.read_network("string"), ["472", "545"])
    assert matched.annotations["input_id"].dropna().to_dict() == {"ATM": "472"}
    assert matched.not_found == ("545",)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda server: setattr(server, "withheld", 10), "broke off"),
        (lambda server: server.files.update({LINKS: server.files[LINKS][:-9]}), "truncated"),
        (lambda server: server.files.update({LINKS: b"<html>Sign in</html>"}), "a web page"),
        (lambda server: server.files.update({LINKS: 503}), "503"),
    ],
)
def test_a_broken_transfer_leaves_no_cache(mirror, tmp_path, spoil, message):
    spoil(mirror)
    with pytest.raises(gw.InputError, match=message):
        gw.read_network("string")
    assert not list((tmp_path / "cache").iterdir())
    mirror.files, mirror.withheld = files_of(9606), 0
    assert len(gw.read_network("string").edges) == 2


def test_a_damaged_cache_is_fetched_again(mirror, tmp_path):
    gw.read_network("string")
    [cache] = (tmp_path / "cache").iterdir()
    cache.write_bytes(cache.read_bytes()[:-40])
    assert len(gw.read_network("string").edges) == 2


def test_two_runs_can_fill_one_cache(mirror, tmp_path):
    with ThreadPoolExecutor(2) as threads:
        one, other = threads.map(gw.read_network, ["string"] * 2)
    assert edges_of(one) == edges_of(other)
    assert len(list((tmp_path / "cache").iterdir())) == 1


def test_unknown_species(mirror):
    with pytest.raises(gw.InputError, match="no species with the taxon id 12345"):
        gw.read_network("string:12345")
    with pytest.raises(gw.InputError, match="NCBI taxon id"):
        gw.read_network("string:dragon")


def test_no_connection():
    with pytest.raises(gw.InputError, match=r"127\.0\.0\.1.*no connection.*GENEWAKE_STRING_URL"):
        gw.read_network("string")


def test_a_cache_that_cannot_be_written_is_refused_before_the_download(mirror, monkeypatch, file):
    monkeypatch.setenv(string_db.CACHE_VARIABLE, str(file("in the way") / "cache"))
    with pytest.raises(gw.InputError, match="GENEWAKE_CACHE"):
        gw.read_network("string")
    assert not mirror.asked
