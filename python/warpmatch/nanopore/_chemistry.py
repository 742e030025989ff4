"""What reads say of their run, and whether a pore model contradicts it."""

import re
from typing import Literal, NamedTuple, TypeAlias

from warpmatch.nanopore._model import Molecule, PoreModel

Pore: TypeAlias = Literal["R9", "R10", "RNA004"]

# The flow cell decides, since some kits have run on several pores. RNA002 is a kit for R9 pores.
_FLOW_CELLS: dict[Pore, str] = {
    "R9": r"FLO-(MIN10[5-7]|MINSP6|FLG001|PRO00[12](?!\d))",
    "R10": r"FLO-(MIN|FLG|PRO)11\d",
    "RNA004": r"FLO-(MIN|FLG|PRO)004RA",
}
_KITS: dict[Pore, str] = {"R9": r"SQK-RNA00[1-3]", "R10": r"SQK-\w+114", "RNA004": r"SQK-RNA004"}
_MODELS: dict[Pore, str] = {"RNA004": r".*RNA004", "R10": r".*R10", "R9": r".*(R9|RNA00[1-3])"}
_EXPERIMENTS: dict[str, Molecule] = {"rna": "rna", "genomic_dna": "dna"}


def _pore_of(name: str, patterns: dict[Pore, str]) -> Pore | None:
    return next((pore for pore, pattern in patterns.items() if re.match(pattern, name.upper())), None)


class Chemistry(NamedTuple):
    """How reads were made. What their file does not say is 0 or empty."""

    sample_rate: float = 0.0
    kit: str = ""
    flow_cell: str = ""
    experiment: str = ""

    @property
    def pore(self) -> Pore | None:
        return _pore_of(self.flow_cell, _FLOW_CELLS) or _pore_of(self.kit, _KITS)

    @property
    def molecule(self) -> Molecule | None:
        if self.kit.upper().startswith("SQK-RNA") or self.pore == "RNA004":
            return "rna"
        return _EXPERIMENTS.get(self.experiment.lower(), "dna" if self.pore == "R10" else None)

    def __str__(self) -> str:
        rate = f"{self.sample_rate:g} Hz" if self.sample_rate else ""
        return (
            ", ".join(filter(None, [self.kit, self.flow_cell, self.experiment, rate])) or "unknown chemistry"
        )


class ChemistryError(ValueError):
    """A pore model contradicts the reads' `chemistry`. `conflict` says how, without the advice."""

    def __init__(self, conflict: str, chemistry: Chemistry) -> None:
        super().__init__(conflict, chemistry)
        self.conflict, self.chemistry = conflict, chemistry

    def __str__(self) -> str:
        return f"{self.conflict}; to map them anyway, give check_chemistry=False"


def pore_of_model(model: PoreModel, molecule: Molecule) -> Pore | None:
    """Only the newer pores have tables of 9-mers. Of the shorter ones, only R9's come with deviations."""
    if named := _pore_of(model.kit, _MODELS):
        return named
    if model.k == 9:
        return "R10" if molecule == "dna" else "RNA004"
    return "R9" if model.k in (5, 6) and model.deviations is not None else None


def check(chemistry: Chemistry, source: str, model: PoreModel, molecule: Molecule) -> None:
    """`molecule` is what the model is being used for."""
    pore = pore_of_model(model, molecule)
    if chemistry.molecule not in (None, molecule):
        theirs = str(chemistry.molecule).upper()
        ours = f"{'is' if model.molecule else 'was taken as one'} for {molecule.upper()}"
    elif pore and chemistry.pore not in (None, pore):
        theirs, ours = f"from {chemistry.pore} pores", f"is for {pore} pores"
    else:
        return
    conflict = f"{source}: the reads are {theirs} ({chemistry}), but the model {model.path} {ours}"
    raise ChemistryError(conflict, chemistry)
