"""An OpenAI-compatible server on loopback, which answers from a script and can misbehave as real ones do.

    with LLMServer("first reply", error(500), then=lambda request: "...") as server:
        LLMPolicy("any", base_url=server.url)

An answer is the reply's text, a `Response`, or a function from the request's JSON to either.
"""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

WAIT = '{"reasoning": "Nothing to do.", "action_type": "time_action", "parameters": {"action": "wait"}}'
USAGE = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}


@dataclass
class Response:
    body: object  # bytes as they are, or anything else as JSON
    status: int = 200
    headers: dict = field(default_factory=dict)
    drip: float = 0  # seconds between bytes
    cut: int | None = None  # hang up after this many bytes of the body; 0, before the headers


def completion(content, finish_reason="stop", usage=USAGE, **message):
    choice = {"index": 0, "message": {"role": "assistant", "content": content, **message}}
    return Response(
        {"object": "chat.completion", "choices": [choice | {"finish_reason": finish_reason}], "usage": usage}
    )


def error(status, message="Something went wrong.", code=None, **headers):
    headers = {name.replace("_", "-"): str(value) for name, value in headers.items()}
    return Response({"error": {"message": message, "type": code, "code": code}}, status, headers)


def act(action_type, **parameters):
    return json.dumps({"action_type": action_type, "parameters": parameters})


def job(name, **details):
    return json.dumps({"job": name, **details})


def first_valid(request):
    """A stand-in for a model: it gathers if it can, or else takes the last valid action. Plain or menu format.

    By jobs, it idles for a turn.
    """
    if "# Jobs\n" in prompt_of(request):
        return job("idle", amount=1)
    lines = prompt_of(request).split("# Valid actions\n")[1].split("\n\n")[0].splitlines()
    lines = [line for line in lines if not line.startswith("Other")]
    name, _, rest = next((line for line in lines if line.startswith("gather")), lines[-1]).partition(": ")
    if rest.startswith("{"):
        return act(name, **json.JSONDecoder().raw_decode(rest)[0])
    return json.dumps({"reasoning": "It is on the menu.", "choice": name, "note": ""})


def prompt_of(request):
    content = next(message for message in request["messages"] if message["role"] == "user")["content"]
    return content if isinstance(content, str) else content[0]["text"]


class LLMServer(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, *script, then=WAIT, keep_alive=False):
        super().__init__(("127.0.0.1", 0), _KeepAliveHandler if keep_alive else _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script, self.then = list(script), then
        self.requests, self.headers, self.paths, self.peers = [], [], [], []
        self.most_at_once = self._at_once = 0
        self.closing = threading.Event()  # an answer that should hang waits on this
        self._lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def respond(self, request, headers):
        with self._lock:
            self.requests.append(request)
            self.headers.append(headers)
            answer = self.script.pop(0) if self.script else self.then
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            answer = answer(request) if callable(answer) else answer
        finally:
            with self._lock:
                self._at_once -= 1
        return answer if isinstance(answer, Response) else completion(answer)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.paths.append(self.path)
        self.server.peers.append(self.client_address)
        known = self.path.partition("?")[0] == "/v1/chat/completions"
        response = self.server.respond(request, self.headers) if known else Response(b"Not found", 404)
        body = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
        if response.cut == 0:
            return
        with suppress(ConnectionError):  # the client may have given up
            self.send_response(response.status)
            for name, value in (
                {"Content-Type": "application/json", "Content-Length": len(body)} | response.headers
            ).items():
                self.send_header(name, value)
            self.end_headers()
            while response.drip and body and not self.server.closing.wait(response.drip):
                self.wfile.write(body[:1])
                body = body[1:]
            self.wfile.write(body[: response.cut])

    def log_message(self, *_):
        pass


class _KeepAliveHandler(_Handler):
    protocol_version = "HTTP/1.1"
