"""Failures that a user can act on. Each message is one line: the cause, then the remedy."""


class GridsightError(Exception):
    """Shown to users as its message alone, never as a traceback."""


class InputError(GridsightError):
    """A file, option or record cannot be used."""


class NoTableError(InputError):
    """The file opened, but holds no table."""


class ModelError(GridsightError):
    """A model cannot be fetched, loaded or reached."""


class SetupError(GridsightError):
    """This machine lacks something that the job needs."""
