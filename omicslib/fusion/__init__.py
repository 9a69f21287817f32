"""iCell (Malod-Dognin et al. 2019): fusing networks by matrix tri-factorisation, and comparing the results."""

from omicslib.fusion.baselines import graphfuse_clusters, mcl_clusters, scml_clusters, snf_clusters, wssnmtf
from omicslib.fusion.clusters import Restarts, enriched_percent, enriched_sets, restarts, stability, unit_clusters
from omicslib.fusion.factorisation import Fusion, error_as_printed, fuse
from omicslib.fusion.layers import best_connected, layer_combinations, layer_overlap
from omicslib.fusion.maps import DomainTest, FunctionalMap, domain_test, neighbourhoods, safe, spring_layout
from omicslib.fusion.rewired import (
    agreement,
    edge_changes,
    expression_classes,
    graphlet_rewiring,
    partner_scores,
    random_turnover,
    rewiring,
    rewiring_across,
)
from omicslib.fusion.two_groups import (
    MIN_GROUP,
    GroupComparison,
    compare_groups,
    differential_correlation,
    differential_expression,
    rewiring_between,
)

__all__ = [
    "MIN_GROUP",
    "DomainTest",
    "FunctionalMap",
    "Fusion",
    "GroupComparison",
    "Restarts",
    "agreement",
    "best_connected",
    "compare_groups",
    "differential_correlation",
    "differential_expression",
    "domain_test",
    "edge_changes",
    "enriched_percent",
    "enriched_sets",
    "error_as_printed",
    "expression_classes",
    "fuse",
    "graphfuse_clusters",
    "graphlet_rewiring",
    "layer_combinations",
    "layer_overlap",
    "mcl_clusters",
    "neighbourhoods",
    "partner_scores",
    "random_turnover",
    "restarts",
    "rewiring",
    "rewiring_across",
    "rewiring_between",
    "safe",
    "scml_clusters",
    "snf_clusters",
    "spring_layout",
    "stability",
    "unit_clusters",
    "wssnmtf",
]
