"""Write problems with their labels, for use anywhere."""

from satdyn.cli.config import GenerateConfig
from satdyn.cli.main import Command, main
from satdyn.study.export import export_problems
from satdyn.tasks.registry import make_family


def generate(config: GenerateConfig) -> None:
    family = make_family(config.task)
    problems = family.problems(config.selection())
    export_problems(family, problems, config.output)
    print(f"{len(problems)} problems are in {config.output}.")


if __name__ == "__main__":
    main(Command("generate", __doc__, GenerateConfig, generate))
