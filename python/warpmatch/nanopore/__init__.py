"""Mapping raw nanopore signal to a reference, from files or as it arrives."""

from warpmatch.nanopore._chemistry import Chemistry, ChemistryError
from warpmatch.nanopore._files import read
from warpmatch.nanopore._model import PoreModel
from warpmatch.nanopore._options import EventSettings
from warpmatch.nanopore._reads import Reads
from warpmatch.nanopore._reference import Reference, false_discovery_rates
from warpmatch.nanopore._selector import EJECT, KEEP, WAIT, Selector
from warpmatch.nanopore._tables import Events, Mappings, Path

__all__ = [
    "EJECT",
    "KEEP",
    "WAIT",
    "Chemistry",
    "ChemistryError",
    "EventSettings",
    "Events",
    "Mappings",
    "Path",
    "PoreModel",
    "Reads",
    "Reference",
    "Selector",
    "false_discovery_rates",
    "read",
]
