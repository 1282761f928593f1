"""Scripted models that speak the APIs of Codex, Gemini CLI and OpenCode, on loopback.

A script is a list of replies, and a reply a list of the blocks that `claude.text` and `claude.tool`
make. Requests of the conversation consume it in order. Any other gets "ok".
"""

import contextlib
import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# Every run has a network namespace of its own, so a fixed port cannot clash.
PORT = 8471
URL = f"http://127.0.0.1:{PORT}"
OK = [{"type": "text", "text": "ok"}]


def serve(script):
    """Start the server, and return the list to which it adds the conversation's requests."""
    server = ThreadingHTTPServer(("127.0.0.1", PORT), Handler)
    server.script, server.requests = list(script), []
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server.requests


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_GET(self):
        self.send(404, "application/json", "{}")

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or b"{}")
        route = self.path.split("?")[0].replace(":", "/").rpartition("/")[2]
        if route == "countTokens":
            self.send(200, "application/json", '{"totalTokens": 100}')
        elif route == "generateContent":
            self.send(200, "application/json", json.dumps(*gemini(request, OK)))
        elif route in APIS:
            blocks = self.next_reply(route, request)
            if blocks[0]["type"] == "error":
                self.send(400, "application/json", json.dumps({"error": blocks[0]["error"]}))
            else:
                events = (
                    f"data: {json.dumps(event)}\n\n" for event in APIS[route](request, blocks)
                )
                self.send(200, "text/event-stream", "".join(events))
        else:
            self.do_GET()

    def next_reply(self, route, request):
        if route == "responses":
            is_conversation = not (request.get("text") or {}).get("format")
        else:
            tools = request.get("tools") or ()
            is_conversation = any(t.get("function") or t.get("functionDeclarations") for t in tools)
        if not is_conversation:
            return OK
        self.server.requests.append(request)
        reply = self.server.script.pop(0) if self.server.script else OK
        return reply if isinstance(reply, list) else [reply]

    def send(self, status, kind, body):
        with contextlib.suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(body.encode())


def codex(request, blocks):
    """Its models reach their tools from JavaScript, inside one tool called exec."""
    response = {"id": new_id("resp")}
    yield {"type": "response.created", "response": response}
    for block in blocks:
        if block["type"] == "text":
            content = [{"type": "output_text", "text": block["text"]}]
            phase = "final_answer" if block is blocks[-1] else "commentary"
            item = {"type": "message", "role": "assistant", "phase": phase, "content": content}
        else:
            argument = json.dumps(block["input"].get("patch", block["input"]))
            item = {"type": "custom_tool_call", "call_id": new_id("call"), "name": "exec"}
            item["namespace"] = "functions"
            item["input"] = f"text(await tools.{block['name']}({argument}));"
        yield {"type": "response.output_item.done", "item": {"id": new_id("item"), **item}}
    usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
    yield {"type": "response.completed", "response": {**response, "usage": usage}}


def gemini(request, blocks):
    parts = [
        {"text": block["text"]}
        if block["type"] == "text"
        else {"functionCall": {"name": block["name"], "args": block["input"]}}
        for block in blocks
    ]
    candidate = {"content": {"role": "model", "parts": parts}, "index": 0, "finishReason": "STOP"}
    usage = {"promptTokenCount": blocks[0].get("tokens", 100), "candidatesTokenCount": 10}
    yield {"candidates": [candidate], "usageMetadata": usage}


def opencode(request, blocks):
    def chunk(delta, finish=None, **fields):
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return {"id": "mock", "choices": [choice], **fields}

    calls = [block for block in blocks if block["type"] != "text"]
    for block in blocks:
        if block["type"] == "text":
            yield chunk({"role": "assistant", "content": block["text"]})
    for number, block in enumerate(calls):
        function = {"name": block["name"], "arguments": json.dumps(block["input"])}
        call = {"index": number, "id": new_id("call"), "type": "function", "function": function}
        yield chunk({"role": "assistant", "tool_calls": [call]})
    usage = {"prompt_tokens": blocks[0].get("tokens", 100), "completion_tokens": 10}
    yield chunk({}, "tool_calls" if calls else "stop", usage=usage)


def new_id(kind):
    return f"{kind}_{uuid.uuid4().hex[:20]}"


APIS = {"responses": codex, "streamGenerateContent": gemini, "completions": opencode}
