"""A small simulated run of a nanopore sequencer, and writers of its reads in each format."""

import datetime
import importlib.util
import sys
import uuid
from pathlib import Path

import numpy as np
import pytest

from warpmatch.nanopore import Chemistry, Reads

_spec = importlib.util.spec_from_file_location(
    "simulator", Path(__file__).parents[2] / "bench" / "workloads" / "nanopore.py"
)
simulator = sys.modules["simulator"] = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(simulator)

R9 = Chemistry(4000, "SQK-LSK109", "FLO-MIN106", "genomic_dna")
R10 = Chemistry(5000, "SQK-LSK114", "FLO-PRO114M", "genomic_dna")
RNA002 = Chemistry(3000, "SQK-RNA002", "FLO-MIN106", "rna")
RNA004 = Chemistry(4000, "SQK-RNA004", "FLO-PRO004RA", "rna")


def id_of(number):
    return str(uuid.UUID(int=number + 1))


class Run:
    """Its files are `fasta` and `model`. `truth` is the simulator's account of `reads`."""

    def __init__(self, folder, count, rna=False):
        self.table = simulator.synthetic_model(5, rna)
        self.genome = simulator.random_genome([1500, 1000])
        self.fasta, self.model = folder / "genome.fasta", folder / "pore.model"
        simulator.write_genome(self.genome, self.fasta)
        simulator.write_model(self.table, self.model)
        self.truth = simulator.simulate(self.table, self.genome, count)
        ids = list(map(id_of, range(count)))
        self.reads = Reads(self.truth.samples, self.truth.offsets, ids, None, RNA002 if rna else R9)

    def are_placed(self, found):
        strands = np.where(found.strand > 0, "+", "-")
        return self.truth.are_placed(found.target, strands, found.target_begin, found.target_end)


def _tags(chemistry):
    names = "sequencing_kit", "flow_cell_product_code", "experiment_type"
    return {name: value.lower() for name, value in zip(names, chemistry[1:], strict=True) if value}


def write_slow5(path, signals, chemistry=R9, first=0):
    """The ending chooses between SLOW5 and BLOW5."""
    file = pytest.importorskip("pyslow5").Open(str(path), "w")
    assert file.write_header({"run_id": "run", **_tags(chemistry)}) == 0
    for number, signal in enumerate(signals, first):
        record = {"read_id": id_of(number), "read_group": 0, "len_raw_signal": len(signal), "signal": signal}
        scales = {"digitisation": 8192.0, "offset": 0.0, "range": 1400.0}
        assert file.write_record(record | scales | {"sampling_rate": float(chemistry.sample_rate)}) == 0
    file.close()


def write_pod5(path, signals, chemistry=R9, first=0):
    pod5 = pytest.importorskip("pod5")
    now, tags = datetime.datetime.now(datetime.UTC), _tags(chemistry)
    fields = dict.fromkeys(pod5.RunInfo.__dataclass_fields__, "") | {
        "acquisition_id": "run",
        "acquisition_start_time": now,
        "protocol_start_time": now,
        "adc_min": -4096,
        "adc_max": 4095,
        "sample_rate": chemistry.sample_rate,
        "context_tags": {"experiment_type": tags.pop("experiment_type")},
        "tracking_id": {},
    }
    shared = {
        "pore": pod5.Pore(1, 1, "not_set"),
        "calibration": pod5.Calibration(0.0, 0.17),
        "end_reason": pod5.EndReason(pod5.EndReasonEnum.UNKNOWN, False),
        "run_info": pod5.RunInfo(**fields | tags),
    } | dict.fromkeys(("read_number", "start_sample", "median_before"), 0)
    with pod5.Writer(path) as file:
        for number, signal in enumerate(signals, first):
            file.add_read(pod5.Read(read_id=uuid.UUID(id_of(number)), signal=signal, **shared))


def write_fast5(path, signals, chemistry=R9, first=0, *, single=False, vbz=False):
    h5py = pytest.importorskip("h5py")
    pytest.importorskip("vbz_h5py_plugin")
    packing = {"compression": 32020, "compression_opts": (0, 2, 1, 1)} if vbz else {"compression": "gzip"}
    with h5py.File(path, "w") as file:
        for number, signal in enumerate(signals, first):
            about = file.create_group("UniqueGlobalKey" if single else f"read_{id_of(number)}")
            about.create_group("channel_id").attrs["sampling_rate"] = float(chemistry.sample_rate)
            about.create_group("context_tags").attrs.update(_tags(chemistry))
            raw = file.create_group(f"Raw/Reads/Read_{number}") if single else about.create_group("Raw")
            raw.attrs["read_id"] = np.bytes_(id_of(number))
            raw.create_dataset("Signal", data=signal, **packing)
