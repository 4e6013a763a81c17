"""`--help` and `dry_run` against importing Hydra and pydantic alone."""

from statistics import median

from benchmarking import cost_of

COMMANDS = {
    "import hydra, pydantic": ["-c", "import hydra, pydantic"],
    "run --help": ["-m", "satdyn.run", "--help"],
    "run dry_run=true": ["-m", "satdyn.run", "dry_run=true"],
}
ROUNDS = 15

if __name__ == "__main__":
    # Interleaved, so that a busy moment weighs on all alike.
    rounds = [[cost_of(*command).cpu for command in COMMANDS.values()] for _ in range(ROUNDS)]
    medians = [median(times) for times in zip(*rounds, strict=True)]
    for name, seconds in zip(COMMANDS, medians, strict=True):
        print(f"{name:24} {seconds:.3f} CPU s  {seconds / medians[0]:.2f}x")
