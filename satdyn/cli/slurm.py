"""The launcher behind `hydra/launcher=slurm`.

Hydra's submitit launcher asks for the same resources for every job of a sweep. This one runs jobs
through it, but submits one array for each number of GPUs.
"""

import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hydra.core.singleton import Singleton
from hydra.core.utils import JobReturn, filter_overrides, run_job
from hydra.plugins.launcher import Launcher
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig, OmegaConf

from satdyn.errors import UserError

_LOG_LINES = 12


class SlurmLauncher(Launcher):
    def __init__(self, **settings: Any) -> None:
        self._settings: Any = OmegaConf.to_container(OmegaConf.create(settings), resolve=True)

    def setup(
        self, *, hydra_context: HydraContext, task_function: TaskFunction, config: DictConfig
    ) -> None:
        self.hydra_context, self.task_function, self.config = hydra_context, task_function, config

    def launch(
        self, job_overrides: Sequence[Sequence[str]], initial_job_idx: int
    ) -> Sequence[JobReturn]:
        load = self.hydra_context.config_loader.load_sweep_config
        configs = [load(self.config, list(overrides)) for overrides in job_overrides]
        # These need no GPU, and may need the network that only the login node has.
        if all(config.get("dry_run") or config.get("prefetch") for config in configs):
            return [self._run_here(config, n) for n, config in enumerate(configs, initial_job_idx)]
        by_gpus: dict[int, dict[int, list[str]]] = defaultdict(dict)
        for number, config in enumerate(configs):
            by_gpus[self._gpus(config)][initial_job_idx + number] = list(job_overrides[number])
        jobs = {}
        for gpus, array in by_gpus.items():
            for (number, overrides), job in zip(
                array.items(), self._submit(gpus, array), strict=True
            ):
                jobs[number] = job
                print(f"Job {job.job_id}, {gpus} GPUs: {' '.join(filter_overrides(overrides))}")
        print(f"Logs: {self.config.hydra.sweep.dir}", flush=True)
        return _wait([jobs[number] for number in sorted(jobs)])

    def _run_here(self, config: DictConfig, number: int) -> JobReturn:
        config.hydra.job.num = number
        folder, subfolder = "hydra.sweep.dir", "hydra.sweep.subdir"
        return run_job(self.task_function, config, folder, subfolder, self.hydra_context)

    def _gpus(self, config: DictConfig) -> int:
        gpus = self._settings["gpus_per_node"]
        if gpus is None:
            served = OmegaConf.select(config, "backend.name") == "openai"
            gpus = 0 if served else OmegaConf.select(config, "model.gpus", default=0)
        if not isinstance(gpus, int) or gpus < 0:
            raise UserError(f"A job cannot have {gpus} GPUs. Set model.gpus to a whole number.")
        return gpus

    def _submit(self, gpus: int, array: dict[int, list[str]]) -> list[Any]:
        try:
            import submitit
            from hydra_plugins.hydra_submitit_launcher.submitit_launcher import BaseSubmititLauncher
        except ImportError:
            raise UserError("Slurm needs: pip install hydra-submitit-launcher") from None
        # Requeued, it runs the same command again, and that goes on from what is stored.
        worker = BaseSubmititLauncher()
        worker.setup(
            hydra_context=self.hydra_context, task_function=self.task_function, config=self.config
        )
        settings: dict[str, Any] = dict(self._settings, gpus_per_node=gpus or None, name="satdyn")
        settings |= {f"slurm_{key}": value for key, value in settings.pop("slurm").items()}
        cluster = settings.pop("cluster")
        requeues = {f"{cluster}_max_num_timeout": settings.pop("max_num_timeout")}
        folder = Path(self.config.hydra.sweep.dir) / "jobs" / "%j"
        try:
            executor = submitit.AutoExecutor(folder, cluster, **requeues)
            executor.update_parameters(**settings)
            with executor.batch():
                return [
                    executor.submit(
                        worker, overrides, "hydra.sweep.dir", number, "", Singleton.get_state()
                    )
                    for number, overrides in array.items()
                ]
        except (RuntimeError, ValueError, NameError, AssertionError) as error:
            raise UserError(
                f"Cannot submit to {cluster}: {error}\nCheck the keys under hydra.launcher. "
                "hydra.launcher.cluster=local runs the jobs here."
            ) from None


def _wait(jobs: list[Any]) -> list[JobReturn]:
    """Each job's result, once all have ended. A failed one shows the end of its log."""
    ended = []
    for job in jobs:
        try:
            ended.append(job.result())
            if ended[-1].return_value.ok:
                continue
        except RuntimeError:
            # submitit's errors for a job that died, or was cancelled, before it could answer.
            pass
        tail = (job.stderr() or "").splitlines()[-_LOG_LINES:]
        print(
            f"Job {job.job_id} failed. {job.paths.stderr} ends:", *tail, sep="\n", file=sys.stderr
        )
    if len(ended) < len(jobs):
        raise UserError(
            f"{len(jobs) - len(ended)} of {len(jobs)} jobs were killed. What they stored is safe, "
            "and the same command goes on from there."
        )
    return ended
