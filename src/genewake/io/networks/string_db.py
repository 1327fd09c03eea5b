"""STRING 12 (Szklarczyk et al. 2023; CC BY 4.0): its gene names, its download and its cache."""

import contextlib
import dataclasses
import os
import re
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from genewake.core.errors import InputError, require_between
from genewake.core.network import Network
from genewake.core.progress import progress
from genewake.core.record import Note, counted
from genewake.io.networks.edge_tables import network_from_table
from genewake.io.networks.edges import network_from_edges
from genewake.io.networks.layouts import EdgeOptions, names_ends, plan_edges
from genewake.io.saving.atomic import atomic_write
from genewake.io.tables.cells import encode_identifiers
from genewake.io.tables.sources import FilePath, open_source
from genewake.io.tables.table import Table, TableReader

VERSION = "12.0"
DEFAULT_URL = "https://stringdb-downloads.org/download/"
URL_VARIABLE, CACHE_VARIABLE = "GENEWAKE_STRING_URL", "GENEWAKE_CACHE"
DEFAULT_CONFIDENCE = 0.7
TAXA = {
    "human": 9606,
    "mouse": 10090,
    "rat": 10116,
    "zebrafish": 7955,
    "fly": 7227,
    "worm": 6239,
    "yeast": 4932,
    "arabidopsis": 3702,
    "ecoli": 511145,
}

_CACHE_FORMAT = 1
_SECONDS_OF_SILENCE = 60
# The sources of aliases that name one gene, best first. Structures, paralogs and free synonyms
# are left out, since they point to the wrong gene often enough to matter.
_ALIAS_SOURCES = (
    r"Ensembl_(gene|HGNC|HGNC_(symbol|ensembl_gene_id|entrez_id|hgnc_id|uniprot_ids)|EntrezGene"
    r"|MGI|RGD|SGD|ZFIN_ID|flybase_gene_id|wormbase_gene)|UniProt_(AC|ID|DR_GeneID|GN_Name"
    r"|GN_OrderedLocusNames)|KEGG_GENEID|BioMart_HUGO|SGD_SYSTEMATIC|RefSeq_(locus|xref_GeneID)",
    r"Ensembl_(HGNC_prev_symbol|UniProt|transcript)|UniProt_GN_ORFNames",
    # Each species has sources of its own, which are named after the same databases.
    r"(?i)(?!.*(paralog|synonym|trans_name)).*(entrez|geneid|uniprot_ac|refseq_accession).*",
)


def names_string(source: object) -> bool:
    """Whether `source` asks for STRING. A file of that name is ``./string``."""
    return isinstance(source, str) and bool(re.fullmatch(r"(?i)string(:.*)?", source.strip()))


def with_gene_names(network: Network, links: Path, info: FilePath | None) -> Network:
    """Rename STRING's proteins by `info`, or by the ``protein.info`` file beside `links`."""
    proteins = network.genes
    if info is None:
        if not proteins.str.match(r"\d+\.\w").all():
            return network
        name = re.sub(
            r"protein(\.physical)?\.links(\.full|\.detailed)?", "protein.info", links.name
        )
        twins = [links.with_name(name.removesuffix(".gz") + end) for end in ("", ".gz")]
        info = next((twin for twin in twins if name != links.name and twin.is_file()), None)
    names = proteins.to_numpy(dtype=object)
    note = Note("Kept STRING's protein ids; --protein-info takes the table of their gene names")
    if info is not None:
        table = _read_columns(info, 2)
        known = dict(zip(table.text(0), table.text(1), strict=True))
        unnamed = tuple(protein for protein in names if not known.get(protein))
        if len(unnamed) == len(names):
            msg = f"{info} names none of the proteins, such as {names[:1]}. Is it the same species?"
            raise InputError(msg)
        names = np.array([known.get(protein) or protein for protein in names], dtype=object)
        left = f", except {counted(len(unnamed), 'protein')}" if unnamed else ""
        note = Note(f"Named the genes from {Path(info).name}{left}", unnamed)
    notes = (*network.notes, note)
    bare = proteins.str.replace(r"^\d+\.", "", regex=True)
    aliases = pd.Series(np.tile(names, 2), index=proteins.append(bare).rename(None))
    if info is not None:
        codes, genes = encode_identifiers(names)
        upper = sparse.triu(network.adjacency, format="coo")
        renamed = network_from_edges(genes, codes[upper.row], codes[upper.col], upper.data)
        network = dataclasses.replace(renamed, from_string=network.from_string)
        notes += renamed.notes
    return dataclasses.replace(network, aliases=aliases, notes=notes)


def _read_columns(path: FilePath, count: int) -> Table:
    with open_source(path) as source:
        # STRING quotes nothing, so a quote in an annotation need not close.
        reader = TableReader(
            source, is_header=lambda row: "protein_" in "".join(row[:1]), quoted=False
        )
        if len(reader.header) < count:
            msg = f"{path} is not in STRING's layout: it needs {count} columns or more."
            raise InputError(msg)
        return reader.read(range(count))


def fetch(request: str, taxon: int | None, interactions: str, min_weight: float | None) -> Network:
    """Return the network that a request such as ``string:10090:physical`` names."""
    physical = interactions == "physical"
    for part in request.strip().lower().split(":")[1:]:
        if part in ("physical", "functional"):
            physical = part == "physical"
        elif re.fullmatch("[0-9]{1,10}", part) or part in TAXA:
            taxon = TAXA.get(part) or int(part)
        else:
            msg = (
                f"{request!r} names no species. Write string:TAXON, with an NCBI taxon id such as "
                f"10090 or one of {', '.join(TAXA)}, and add :physical for physical links only."
            )
            raise InputError(msg)
    if interactions == "genetic":
        msg = "STRING has a functional and a physical network, and no genetic one."
        raise InputError(msg)
    taxon = TAXA["human"] if taxon is None else taxon
    least = DEFAULT_CONFIDENCE if min_weight is None else min_weight
    least = require_between("STRING's minimum weight", least, 0, 1000, closed=True)
    least = least / 1000 if least > 1 else least

    links = "protein.physical.links" if physical else "protein.links"
    cache = _cache_folder() / f"{taxon}.{links}.v{VERSION}.{_CACHE_FORMAT}.npz"
    network = _load(cache, least)
    if network is None:
        _save(cache, lambda: _download_network(taxon, links))
        network = _load(cache, least)
    if network is None or not network.adjacency.nnz:
        msg = f"STRING has no edge of confidence {least:g} for taxon {taxon}. Lower --min-weight."
        raise InputError(msg)
    species = next((f"{name}, " for name, known in TAXA.items() if known == taxon), "")
    isolated = int((np.diff(network.adjacency.indptr) == 0).sum())
    summary = (
        f"Read {counted(len(network.genes), 'gene')} ({isolated:,} of them isolated) and "
        f"{counted(network.adjacency.nnz // 2, 'edge')} from STRING {VERSION} ({species}taxon "
        f"{taxon}; {'physical' if physical else 'functional'}; confidence {least:g} and up)"
    )
    return dataclasses.replace(network, notes=(Note(summary),), from_string=True)


def _cache_folder() -> Path:
    if folder := os.environ.get(CACHE_VARIABLE):
        return Path(folder).expanduser()
    import platformdirs

    return platformdirs.user_cache_path("genewake")


def _packed(names: pd.Index) -> np.ndarray:
    return np.frombuffer("\n".join(names).encode(), dtype=np.uint8)


def _save(cache: Path, build: Callable[[], Network]) -> None:
    """Store every edge, strongest first, so that any threshold is a slice."""
    with contextlib.suppress(OSError):
        cache.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(cache.parent, os.W_OK) or not cache.parent.is_dir():
        msg = f"Cannot keep STRING in {cache.parent}. Set {CACHE_VARIABLE} to a writable folder."
        raise InputError(msg)
    network = build()
    aliases = pd.Series(dtype=object) if network.aliases is None else network.aliases
    upper = sparse.triu(network.adjacency, format="coo")
    scores = np.rint(upper.data * 1000).astype(np.int16)
    order = np.argsort(-scores, kind="stable")
    with atomic_write(cache) as temporary:
        np.savez(
            temporary,
            genes=_packed(network.genes),
            ends=np.stack([upper.row[order], upper.col[order]]),
            scores=scores[order],
            aliases=_packed(aliases.index),
            alias_genes=network.genes.get_indexer(aliases).astype(np.int32),
        )


def _load(cache: Path, least: float) -> Network | None:
    """Return the cached network, or None if the cache is absent or damaged."""
    try:
        with cache.open("rb") as file, np.load(file) as stored:
            genes, others = (
                stored[key].tobytes().decode().split("\n") for key in ("genes", "aliases")
            )
            scores = stored["scores"]
            count = np.count_nonzero(scores >= least * 1000 - 1e-6)
            first, second = stored["ends"][:, :count]
            network = network_from_edges(genes, first, second, scores[:count] / 1000)
            owners = network.genes.to_numpy(dtype=object)[stored["alias_genes"]]
    except (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile):
        return None
    aliases = pd.Series(owners, index=pd.Index(others, dtype=object), dtype=object)
    return dataclasses.replace(network, aliases=aliases)


def _download_network(taxon: int, links: str) -> Network:
    with tempfile.TemporaryDirectory(prefix="genewake-") as folder:
        kinds = ("protein.info", "protein.aliases", links)
        info, aliases, edges = (_download(taxon, kind, Path(folder)) for kind in kinds)
        try:
            with open_source(edges) as source:
                reader = TableReader(source, is_header=names_ends)
                plan = plan_edges(reader.sample(), EdgeOptions(weight_column="combined_score"))
                network = network_from_table(reader.read(plan.columns), plan, EdgeOptions())
            network = with_gene_names(network, edges, info)
            return _with_aliases(network, _read_columns(aliases, 3))
        except InputError as error:
            fault = str(error).replace(folder + os.sep, "")
            msg = f"The download from STRING is unusable, and nothing was kept. {fault}"
            raise InputError(msg) from error


def _with_aliases(network: Network, table: Table) -> Network:
    own = pd.Series(dtype=object) if network.aliases is None else network.aliases
    gene_of = own.to_dict()
    (proteins, protein_ids), (others, names), (sources, source_names) = map(table.coded, range(3))
    genes = np.array([gene_of.get(protein) for protein in protein_ids], dtype=object)
    found = own.rename("gene").rename_axis("alias").reset_index()
    for pattern in _ALIAS_SOURCES:
        trusted = [any(re.fullmatch(pattern, one) for one in name.split()) for name in source_names]
        rows = np.array(trusted)[sources]
        tier = pd.DataFrame({"alias": names[others[rows]], "gene": genes[proteins[rows]]})
        taken = tier["alias"].isin(found["alias"]) | tier["alias"].isin(network.genes)
        found = pd.concat([found, tier[~taken].dropna().drop_duplicates()])
    found = found[~found["alias"].str.contains("\n")]
    return dataclasses.replace(network, aliases=found.set_index("alias")["gene"])


def _download(taxon: int, kind: str, folder: Path) -> Path:
    import requests

    name = f"{taxon}.{kind}.v{VERSION}.txt.gz"
    base = os.environ.get(URL_VARIABLE) or DEFAULT_URL
    url = f"{base.rstrip('/')}/{kind}.v{VERSION}/{name}"
    started = False
    try:
        with requests.get(url, stream=True, timeout=_SECONDS_OF_SILENCE) as response:
            if response.status_code == requests.codes.not_found:
                msg = (
                    f"STRING {VERSION} has no species with the taxon id {taxon} (no {url}). Use "
                    "the NCBI id that STRING lists, such as 9606 (human) or 10090 (mouse)."
                )
                raise InputError(msg)
            response.raise_for_status()
            started, size = True, response.headers.get("content-length", "")
            total = int(size) if size.isdecimal() else 0
            title = f"Downloading {name}" if total else None
            with (folder / name).open("wb") as file, progress(title, total) as advance:
                for chunk in response.iter_content(2**18):
                    advance(file.write(chunk))
    except OSError as error:
        if isinstance(error, requests.HTTPError) or not isinstance(
            error, requests.RequestException
        ):
            fault = f"failed ({error})"
        else:
            fault = "broke off" if started else "could not start: there is no connection"
        msg = (
            f"The download of {url} {fault}. Nothing was kept. Try again, set {URL_VARIABLE} to a "
            "mirror, or download the file elsewhere and give it as the network."
        )
        raise InputError(msg) from error
    return folder / name
