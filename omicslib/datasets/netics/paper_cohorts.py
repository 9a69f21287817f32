"""The NetICS paper's cohorts, with every kind of aberration that is public, on its rebuilt network."""

from omicslib.datasets.inputs import Inputs
from omicslib.datasets.netics import aberrations, mediators
from omicslib.datasets.sources import somatic, tcga
from omicslib.datasets.sources.networks import rebuilt_network
from omicslib.diffusion import largest_component
from omicslib.network import Network

MIN_BETA_CHANGE = 0.1  # as in stats.methylation_test


def paper_network(inputs: Inputs) -> Network:
    """The user's network, or the largest component of the rebuilt one."""
    if inputs.path("network"):
        return mediators.directed_network(inputs)
    network = largest_component(rebuilt_network())
    size = f"{len(network.genes):,} genes and {network.n_edges:,} directed edges"
    inputs.note("Network", f"Curated functional interactions of 2015 (Wu et al. 2010) and SIGNOR: {size}")
    return network


def public_layers(inputs: Inputs, code: str, network: Network, max_mutated: int) -> aberrations.Events:
    """A TCGA cohort's mutations, copy number and methylation, in the tumours that have the first two."""
    events, options = aberrations.public_events(inputs, network, code, max_mutated)
    if code == "KICH":  # which has neither of the others here
        return events, options
    calls, changes = somatic.copy_number(code), tcga.methylation_changes(code)
    calls.attrs = {}
    patients = events["mutation"].columns.intersection(calls.columns)
    methylated = changes.loc[:, changes.columns.isin(patients)].abs() >= MIN_BETA_CHANGE
    inputs.note(
        code,
        f"{len(patients):,} tumours have mutations and GISTIC's calls; {events['mutation'].shape[1] - len(patients):,} "
        f"with only the first and {calls.shape[1] - len(patients):,} with only the second are left out; "
        f"{methylated.shape[1]:,} also have MethylMix's calls (Gevaert 2015)",
    )
    layers = {"mutation": events["mutation"][patients]}
    for kind, table in (("copy number", calls[patients]), ("methylation", methylated)):
        layers[kind] = aberrations.over_all_genes(inputs, table, network, f"{code} {kind}")
    return layers, options | {"silent": options["silent"][patients]}


def public_differential(inputs: Inputs, code: str, network: Network, level: float) -> list[str]:
    """The network's genes that differ between all the cohort's tumours and its normal tissue."""
    genes = tcga.differential_genes(code, level)
    return sorted(set(mediators.in_network(inputs, genes, network, f"{code} differential genes").values()))
