"""Give the theory's tables their fixed names."""

from pathlib import Path

from randfeat._files import write_text


def run(inputs: list[Path], outputs: list[Path]) -> None:
    by_study = {path.name.split(".")[1]: path for path in inputs}
    for output in outputs:
        write_text(output, by_study[output.stem].read_text(encoding="utf-8"))
