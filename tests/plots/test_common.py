import numpy as np
import pandas as pd

from omicslib import plots
from omicslib.network import Network


def test_a_heat_map_writes_its_cells_and_names_only_a_short_axis():
    ax = plots.heat_map(pd.DataFrame(np.full((61, 2), 0.25), columns=["$a", "$b$"]), text=".1%")
    assert [text.get_text() for text in ax.texts] == ["25.0%"] * 122
    assert ([name.get_text() for name in ax.get_xticklabels()], ax.get_yticklabels()) == (["$a", "$b$"], [])


def test_a_network_is_drawn_where_it_is_placed_with_an_edges_colour_given_either_way():
    places = {"A": (0, 0), "B": (1, 2), "C": (3, 1)}
    ax = plots.draw_network(Network.from_edges([("A", "B"), ("B", "C")]), places=places, lines={("B", "A"): "red"})
    assert {text.get_text(): text.get_position() for text in ax.texts} == places
    assert [line.get_color() for line in ax.lines] == ["red", plots.GREY]
