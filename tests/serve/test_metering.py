import threading

from gridsight.models import Message, Model, Reply
from gridsight.serve.jobs import Job
from gridsight.serve.metering import Metered

ASKED = [Message("user", "Which one?")]


class Writer(Model):
    """A local model whose tokens are words."""

    name, context_tokens, written = "writer", 100, 0

    def _reply(self, request):
        for word in ("one ", "two ", "three"):
            self.written += 1
            request.on_text(word)
        return Reply("one two three", None, True, self.count_tokens(request.messages), 3)

    def count_tokens(self, messages, replies=()):
        return len(" ".join([*(message.text for message in messages), *replies]).split())


class Rater(Writer):
    def rate(self, messages, replies, fixed_messages=0):
        return [-len(reply) for reply in replies]


def metered(model):
    return Metered(model, Job(threading.Semaphore(), None))


def test_rated_programs_count_as_prompt():
    model = metered(Rater())

    assert model.rate(ASKED, ["a b", "c"]) == [-3, -1]
    assert (model.prompt_tokens, model.reply_tokens) == (5, 0)


def test_a_model_that_rates_by_writing_is_counted_as_it_writes():
    model = metered(Writer())

    first, second = model.rate(ASKED, ["four", "one two three"])

    assert (first < second, model.prompt_tokens, model.reply_tokens) == (True, 2, 3)


def test_a_local_model_writes_nothing_past_a_stop():
    model = metered(writer := Writer())

    reply = model.chat(ASKED, stop=["e t"])

    assert (reply.text, writer.written, model.prompt_tokens, model.reply_tokens) == ("on", 2, 2, 2)
