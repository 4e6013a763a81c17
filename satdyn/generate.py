"""Write problems with their labels, for use anywhere."""

from satdyn.cli.main import Command, main
from satdyn.tasks.registry import make_family
from satdyn.workflows.config import GenerateConfig
from satdyn.workflows.generate import export_problems


def generate(config: GenerateConfig) -> None:
    family = make_family(config.task)
    problems = family.problems(config.selection())
    export_problems(family, problems, config.output)
    print(f"{len(problems)} problems are in {config.output}.")


if __name__ == "__main__":
    main(Command("generate", __doc__, GenerateConfig, generate))
