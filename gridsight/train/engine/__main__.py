"""One of the processes that torchrun starts for a stage."""

import os
import sys
import threading
from pathlib import Path

from gridsight.errors import GridsightError
from gridsight.train.checks import TrainingError
from gridsight.train.engine import quieten
from gridsight.train.job import ERROR_FILE, Job


def _end_with_the_command() -> None:
    """Standard input closes when `gridsight train` ends, even if it is killed."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def main(path: Path) -> None:
    threading.Thread(target=_end_with_the_command, daemon=True).start()
    quieten()
    import torch.distributed

    from gridsight.train.engine.pipelines import run_stage

    job = Job.model_validate_json(path.read_bytes())
    try:
        run_stage(job)
    except GridsightError as error:
        (job.folder / ERROR_FILE).write_text(str(error))
        # Every process fails a check at the same step. After any other fault, torchrun must stop the rest.
        if not isinstance(error, TrainingError):
            sys.exit(1)
    if torch.distributed.is_initialized():
        torch.distributed.destroy_process_group()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
