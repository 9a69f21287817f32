"""The cohorts on which ways of ranking genes are compared, and the lists of genes that they are held to."""

from collections.abc import Sequence

import pandas as pd

from omicslib.datasets.inputs import Inputs
from omicslib.datasets.netics import mediators, paper_cohorts
from omicslib.datasets.netics.multi_omics import Omics, asks_for_public_cohorts, used_tumours
from omicslib.datasets.sources import screens
from omicslib.datasets.sources.annotations import literature_genes
from omicslib.errors import InputError

__all__ = ["benchmark_cohorts", "yardsticks"]


def benchmark_cohorts(inputs: Inputs, cohorts: Sequence[str] | str, max_mutated: int = 1000) -> dict[str, Omics]:
    """The cohorts of the NetICS benchmark, as ready calls.

    Parameters
    ----------
    inputs
        With a user's `aberrations`, or on the example data, there is one cohort, read as `mediator_inputs` reads it.
    cohorts
        TCGA codes, or the authors' examples "breast" and "lung". A TCGA cohort has mutations, copy number and
        methylation, one list of differential genes, and the rebuilt network.
    max_mutated
        TCGA tumours with more mutated genes are left out.

    Returns
    -------
    By name, each cut to the tumours that have something to diffuse.
    """
    names = [cohorts] if isinstance(cohorts, str) else list(cohorts)
    if not names:
        raise InputError("`cohorts` names no cohort")
    public, found = asks_for_public_cohorts(inputs), {}
    for name in names if public else names[:1]:
        if public and name not in mediators.AUTHORS_EXAMPLES:
            name, network = str(name).upper(), paper_cohorts.paper_network(inputs)
            events, options = paper_cohorts.public_layers(inputs, name, network, max_mutated)
            known = mediators.known_genes(inputs, network, name)
            differential = paper_cohorts.public_differential(inputs, name, network, 0.05)
            omics = Omics(name, network, events, known, options, differential=differential)
        else:
            study = mediators.mediator_inputs(inputs, name)
            events = {"mutation": study.aberrant} if isinstance(study.aberrant, pd.DataFrame) else dict(study.aberrant)
            options = {key: value for key, value in study.options.items() if key not in ("known", "fold_change")}
            omics = Omics(study.name, study.network, events, study.known, options, differential=study.differential)
        found[omics.name] = used_tumours(inputs, omics)[0]
    return found


def yardsticks(inputs: Inputs, omics: Omics) -> dict[str, set[str]]:
    """Lists of genes that a good ranking should put first, cut to the network.

    Parameters
    ----------
    inputs
        With the papers' data, CancerMine's genes and the `selective_dependencies` are among the lists. Neither is
        computed from TCGA's mutations.
    omics
        A cohort. Its own `known` genes come last.

    Returns
    -------
    The lists that have a gene in the network, by name.
    """
    lists = {}
    if inputs.data == "paper":
        cited, selective = literature_genes(), screens.selective_dependencies()
        for name, genes in (("CancerMine", cited), ("Selective dependencies", selective)):
            try:
                lists[name] = set(inputs.translate(sorted(genes), omics.network.genes, name).values())
            except InputError:  # a network of another species is no fault
                inputs.note(name, "None of its genes is in the network")
    if omics.known:
        lists["Known genes" if inputs.data != "paper" or inputs.path("known_genes") else "IntOGen"] = omics.known
    return lists
