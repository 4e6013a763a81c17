"""The CPU time of the report, against that of the rest of `analyze` with no cache.

    python scripts/bench_report.py STUDY

The study's records are copied to a temporary folder, and analysed there once. The report counts
with its imports and the trace viewer, and the rest with the start-up and every worker process.
"""

import os
import runpy
import shutil
import sys
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch


def cpu() -> float:
    """Of this process, and of those of its children that have ended."""
    return sum(os.times()[:4])


def main(study: Path) -> None:
    # First what the analysis needs anyway, so that the report pays only for its own imports.
    import satdyn.analysis.suite
    import satdyn.workflows.analyze  # noqa: F401

    start = cpu()
    from satdyn.report import page

    spent, write_report = [cpu() - start], page.write_report

    def timed(*arguments, **keys):
        start = cpu()
        path = write_report(*arguments, **keys)
        spent.append(cpu() - start)
        return path

    with TemporaryDirectory() as scratch, patch.object(page, "write_report", timed):
        shutil.copytree(study / "raw", Path(scratch, "raw"))
        if (study / "study.json").exists():
            shutil.copy(study / "study.json", scratch)
        sys.argv[1:] = [f"study={scratch}"]
        try:
            with redirect_stdout(StringIO()) as said, redirect_stderr(said):
                runpy.run_module("satdyn.analyze", run_name="__main__")
        except SystemExit as end:
            if end.code:
                sys.exit(said.getvalue())
        n_figures = len(list(Path(scratch).glob("figures/*.pdf")))
        megabytes = Path(scratch, "report.html").stat().st_size / 1e6
    report, rest = sum(spent), cpu() - sum(spent)
    print(f"The report ({n_figures} figures, {megabytes:.1f} MB): {report:.1f} CPU s")
    print(f"The rest of analyze: {rest:.1f} CPU s")
    print(f"The report against the rest: {report / rest:.2f}x")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
