"""Parameters whose keywords are their test ids."""

import pytest


def cases(**named):
    return [pytest.param(*values, id=name) for name, values in named.items()]
