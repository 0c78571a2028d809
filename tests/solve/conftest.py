import pytest

from gridsight.models import Model, Reply


class Scripted(Model):
    """Gives its replies in order, and repeats the last."""

    name = "scripted"
    context_tokens = 8192

    def __init__(self, *replies, **traits):
        self.replies = [Reply(reply) if isinstance(reply, str) else reply for reply in replies]
        self.requests = []
        vars(self).update(traits)

    def _reply(self, request):
        self.requests.append(request)
        return self.replies[min(len(self.requests), len(self.replies)) - 1]


@pytest.fixture
def scripted():
    return Scripted
