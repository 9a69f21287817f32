"""How each paper's claims are measured: a package for each paper, with a function for each of its notebooks.

A notebook's closing cell hands its results to one of them, as in
`report.finish(claims.cliques.clique_modules, networks=networks, modules=modules)`. The function takes the `Report` and
those results, and calls `report.claims` for the paper's statements and `report.check` for the planted truth.
"""

from omicslib.base import submodules

__getattr__, __dir__ = submodules(__name__)
