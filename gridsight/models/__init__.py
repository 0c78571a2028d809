"""Chat with a model, embedded or remote."""

from gridsight.models.chat import TRAINED_METHOD_KEY, Message, Model, Reply
from gridsight.models.choose import open_model, preload

__all__ = ["TRAINED_METHOD_KEY", "Message", "Model", "Reply", "open_model", "preload"]
