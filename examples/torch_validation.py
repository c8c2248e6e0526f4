"""Validation in PyTorch, shared between several processes: python examples/torch_validation.py [PROCESSES]

The "model" returns the sample's stored predictions, so the Total is that of `mpii score` on improved.npy.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
from torch import distributed, multiprocessing
from torch.utils.data import DataLoader, DistributedSampler, TensorDataset

import mpii_ref

SAMPLE = Path(__file__).parent / "sample"


def validate(rank: int, processes: int, meeting_place: str) -> None:
    distributed.init_process_group("gloo", init_method=meeting_place, rank=rank, world_size=processes)
    truth = mpii_ref.read_truth(SAMPLE / "release.mat", split="test")
    model = torch.nn.Embedding.from_pretrained(
        torch.from_numpy(np.load(SAMPLE / "improved.npy")).flatten(1), freeze=False
    )
    people = TensorDataset(
        torch.arange(len(truth.gt)), torch.from_numpy(truth.gt), torch.from_numpy(truth.head_size)
    )
    # The sampler repeats people until every process has as many. With `index`, each still counts once.
    loader = DataLoader(people, batch_size=8, sampler=DistributedSampler(people))

    meter = mpii_ref.PCKhMeter()
    for index, gt, head_size in loader:
        pred = model(index).unflatten(1, (16, -1))
        meter.update(gt, pred, head_size, index=index)

    meters = [None] * processes
    distributed.all_gather_object(meters, meter)
    if rank == 0:
        for other in meters[1:]:
            meter.merge(other)
        print(f"PCKh@0.5: {meter.compute().total:.4f}")
    distributed.destroy_process_group()


if __name__ == "__main__":
    processes = int(sys.argv[1]) if sys.argv[1:] else 2
    with tempfile.TemporaryDirectory() as folder:
        multiprocessing.spawn(validate, (processes, Path(folder, "meeting").as_uri()), nprocs=processes)
