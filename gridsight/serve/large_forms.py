"""Form fields as large as a request may be. The FastAPI release that vLLM needs has no setting for it."""

from collections.abc import Callable
from typing import Any

from fastapi import Request
from fastapi.routing import APIRoute


class _LargeFormRequest(Request):
    def form(self, **_: Any) -> Any:
        return super().form(max_part_size=self.app.state.gateway.settings.max_body_bytes, max_fields=10_000)


class LargeFormRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Any]:
        handle = super().get_route_handler()

        async def handle_large(request: Request) -> Any:
            return await handle(_LargeFormRequest(request.scope, request.receive))

        return handle_large
