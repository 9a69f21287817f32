"""Reading files as researchers have them, and writing tables, networks and gene sets.

Every reader takes `omicslib.settings.SETTINGS` as keywords, in place of its guesses. It raises `InputError` for what it
refuses, warns of a change that the user should know of, and lists smaller ones in `attrs["notes"]`.
"""

from omicslib.io.aberrations import *
from omicslib.io.expression import *
from omicslib.io.genes import *
from omicslib.io.networks import *
from omicslib.io.tables import *
