"""The work behind a chat request."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from gridsight.errors import InputError
from gridsight.models import Message
from gridsight.models.chat import ANY_OBJECT
from gridsight.serve.chat import wording
from gridsight.serve.chat.conversation import understand
from gridsight.serve.chat.request import MODELS, ChatRequest
from gridsight.serve.gateway import Gateway
from gridsight.serve.jobs import Job
from gridsight.serve.metering import Metered
from gridsight.serve.records import answer_record
from gridsight.serve.stopping import before
from gridsight.table import formats

_ROLES = {"developer": "system", "tool": "user", "function": "user"}
_USUAL_REPLY_TOKENS = 4096


@dataclass
class Completion:
    """Filled in as the work goes on."""

    #: Where the model's own text belongs in a stream. Beside a table, it only leads to the answer.
    streams_to: str = "reasoning_content"
    content: str | None = None
    refusal: str | None = None
    finish_reason: str = "stop"
    usage: dict[str, int] = field(default_factory=dict)
    extra: dict[str, Any] = field(default_factory=dict)


def complete(asked: ChatRequest, gateway: Gateway, completion: Completion, job: Job) -> Completion:
    schema = asked.reply_schema
    talk = understand(asked.messages, gateway.settings)
    model = Metered(gateway.model_for(talk.sources), job, asked.token_limit)
    if not talk.files:
        _chat(asked, model, completion, job)
    elif not talk.question:
        tables = [table for document in gateway.documents(talk.sources) for table in document.tables]
        if schema or not tables:
            raise InputError("The question is empty. Type what you want to know.")
        completion.content = before(asked.stops, formats.write_all(tables, "markdown"))
    else:
        method = MODELS.get(asked.model or "")
        answer = gateway.answer(talk.problem, talk.sources, method, model, job, reads=False)
        completion.extra = {"gridsight": answer_record(answer)}
        # A reply that was cut off does no harm if another one gave the answer.
        model.was_cut_off &= not answer.answer
        if not schema:
            completion.content = before(asked.stops, wording.in_words(answer))
        elif answer.answer or schema == ANY_OBJECT:
            completion.content = wording.in_json(answer, talk.question, schema, model)
        else:
            completion.refusal = str(answer)
    completion.finish_reason = "length" if model.was_cut_off else "stop"
    completion.usage = {
        "prompt_tokens": model.prompt_tokens,
        "completion_tokens": model.reply_tokens,
        "total_tokens": model.prompt_tokens + model.reply_tokens,
    }
    return completion


def _chat(asked: ChatRequest, model: Metered, completion: Completion, job: Job) -> None:
    completion.streams_to, schema = "content", asked.reply_schema
    reply = model.chat(
        [Message(_ROLES.get(message.role, message.role), message.text) for message in asked.messages],
        max_tokens=asked.token_limit or min(_USUAL_REPLY_TOKENS, model.context_tokens // 4),
        temperature=asked.temperature or 0.0,
        schema=schema,
        stop=() if schema else asked.stops,
        on_text=None if schema else job.say,
    )
    completion.content = wording.json_of(reply, model) if schema else reply.text
