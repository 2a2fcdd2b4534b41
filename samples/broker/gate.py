"""How an agent asks `gtc monitor --gate`, so that a crash neither loses nor doubles its event."""
import json
import time
import uuid
from typing import Any

from nats_client import PATIENCE, Client, NoResponders


def ask(client: Client, subject: str, event: dict[str, Any], request_id: str = "",
        retry_after: float = 2) -> dict[str, Any]:
    """The verdict on the event. Raises TimeoutError if no monitor ever gives one."""
    # Without a verdict the event may or may not be stored. Under one id it is stored only once.
    headers = {"Nats-Msg-Id": request_id or uuid.uuid4().hex}
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        try:
            answer = client.request(subject, json.dumps(event).encode(), headers,
                                    retry_after).json()
            if answer["kind"] != "error":
                return answer
        except (NoResponders, TimeoutError):
            pass
        time.sleep(0.02)
    raise TimeoutError(f"no monitor gives a verdict on {subject}")
