"""A scripted model behind each vendor's API, as the real agents call it.

A script is a list of steps, and the next is chosen by counting the tool results in the request. A step is
`("write", PATH, TEXT)` or `("run", COMMAND)`; after the last, the model says that it is done. The error bodies imitate
the vendors' documented ones.
"""

import json
import time

from tests.support.servers import Answer

READ, WRITTEN = 1000, 100
"""The tokens of each request."""


def _events(*events, named=False):
    lines = ((f"event: {it['type']}\n" if named else "") + f"data: {json.dumps(it)}\n\n" for it in events)
    return Answer("".join(lines).encode(), headers={"Content-Type": "text/event-stream"})


class Model:
    def __init__(self):
        self.script = []
        """Or a function from the request's text to one."""
        self.trouble, self.trouble_from = None, 0
        """The kind of error that is answered, once that many steps are done."""
        self.resets_at = int(time.time()) + 3600
        self.retry_after = {"retry-after-ms": 1}
        self.keys = []
        """The credential of each of the agent's own turns."""

    def __call__(self, request):
        body = request.json() if request.body else {}
        if aside := self.aside(request, body):
            return aside
        self.keys.append(self.key(request))
        done = self.results(body)
        if self.trouble and done >= self.trouble_from:
            return self.error(self.trouble)
        script = self.script(request.body.decode()) if callable(self.script) else self.script
        return self.reply(self.call(*script[done]) if done < len(script) else None, done)

    def key(self, request):
        headers = request.headers
        return headers.get("x-api-key") or headers.get("x-goog-api-key") or headers["authorization"].split()[-1]


class Anthropic(Model):
    def aside(self, request, body):
        if request.path.partition("?")[0] != "/v1/messages":
            return Answer({}, 404)
        return None if body.get("tools") else self.reply(None, 0)

    def results(self, body):
        blocks = (
            it for message in body["messages"] if isinstance(message["content"], list) for it in message["content"]
        )
        return sum(it["type"] == "tool_result" for it in blocks)

    def call(self, verb, first, text=""):
        return ("Write", {"file_path": first, "content": text}) if verb == "write" else ("Bash", {"command": first})

    def reply(self, call, number):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "All done."}
        if call:
            block = {"type": "tool_use", "id": f"toolu_{number}", "name": call[0], "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
        message = {"id": f"msg_{time.time_ns()}", "type": "message", "role": "assistant", "model": "claude-sonnet-4-5"}
        ending = {"stop_reason": "tool_use" if call else "end_turn"}
        return _events(
            {"type": "message_start", "message": {**message, "content": [], "usage": {"input_tokens": READ}}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": ending, "usage": {"output_tokens": WRITTEN}},
            {"type": "message_stop"},
            named=True,
        )

    def error(self, kind):
        status, name, text = {
            "rate_limit": (429, "rate_limit_error", "Too many requests in a minute."),
            "usage_limit": (429, "rate_limit_error", "This request would exceed your account's rate limit."),
            "overloaded": (529, "overloaded_error", "Overloaded"),
            "no_credit": (400, "invalid_request_error", "Your credit balance is too low to access the Anthropic API."),
            "login": (401, "authentication_error", "invalid x-api-key"),
            "bad_request": (400, "invalid_request_error", "messages.1: unexpected role"),
        }[kind]
        limit = {"status": "rejected", "reset": self.resets_at, "representative-claim": "five_hour"}
        headers = {f"anthropic-ratelimit-unified-{key}": it for key, it in limit.items() if kind == "usage_limit"}
        return Answer({"type": "error", "error": {"type": name, "message": text}}, status, headers)


class OpenAiErrors(Model):
    def error(self, kind):
        status, name, code, text = {
            "rate_limit": (429, "requests", "rate_limit_exceeded", "Rate limit reached for requests."),
            "usage_limit": (429, "usage_limit_reached", None, "The usage limit has been reached"),
            "overloaded": (503, "server_error", "server_is_overloaded", "The server is overloaded."),
            "no_credit": (429, "insufficient_quota", "insufficient_quota", "You exceeded your current quota."),
            "login": (401, "invalid_request_error", "invalid_api_key", "Incorrect API key provided."),
            "bad_request": (400, "invalid_request_error", "invalid_value", "Invalid value for 'input'."),
        }[kind]
        limit = {"plan_type": "plus", "resets_at": self.resets_at} if kind == "usage_limit" else {}
        return Answer({"error": {"type": name, "code": code, "message": text, **limit}}, status, self.retry_after)


class Responses(OpenAiErrors):
    def aside(self, request, body):
        if not request.path.endswith("/responses"):
            return Answer({}, 404)
        if request.method == "GET":
            return Answer({}, 426)
        return self.reply(None, 0) if (body.get("text") or {}).get("format") else None

    def results(self, body):
        return sum(it.get("type", "").endswith("_call_output") for it in body["input"])

    def call(self, verb, first, text=""):
        if verb == "run":
            return {"type": "function_call", "name": "exec_command", "arguments": json.dumps({"cmd": first})}
        lines = "".join(f"+{it}\n" for it in text.splitlines())
        patch = f"*** Begin Patch\n*** Add File: {first}\n{lines}*** End Patch\n"
        return {"type": "custom_tool_call", "name": "apply_patch", "input": patch}

    def reply(self, call, number):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "All done."}]}
        item = {**call, "call_id": f"call_{number}"} if call else item
        usage = {"input_tokens": READ, "output_tokens": WRITTEN, "total_tokens": READ + WRITTEN}
        return _events(
            {"type": "response.created", "response": {"id": f"resp_{number}"}},
            {"type": "response.output_item.done", "item": {"id": f"item_{number}", **item}},
            {"type": "response.completed", "response": {"id": f"resp_{number}", "usage": usage}},
            named=True,
        )


class ChatCompletions(OpenAiErrors):
    def aside(self, request, body):
        return None if body.get("tools") else self.reply(None, 0)

    def results(self, body):
        return sum(message["role"] == "tool" for message in body["messages"])

    def call(self, verb, first, text=""):
        if verb == "write":
            return {"name": "write", "arguments": json.dumps({"filePath": first, "content": text})}
        return {"name": "bash", "arguments": json.dumps({"command": first, "description": "Run it"})}

    def reply(self, call, number):
        calls = [{"index": 0, "id": f"call_{number}", "type": "function", "function": call}]
        delta = {"role": "assistant", **({"tool_calls": calls} if call else {"content": "All done."})}
        usage = {"prompt_tokens": READ, "completion_tokens": WRITTEN, "total_tokens": READ + WRITTEN}
        ending = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}
        chunks = [{"choices": [{"index": 0, "delta": delta}]}, {"choices": [ending], "usage": usage}]
        answer = _events(*({"id": "c", "model": "scripted", **it} for it in chunks))
        answer.body += b"data: [DONE]\n\n"
        return answer


class Gemini(Model):
    def aside(self, request, body):
        if ":generateContent" in request.path:
            routing = {"complexity_reasoning": "It is small.", "complexity_score": 10}
            return Answer(self._candidate({"text": json.dumps(routing)}))
        return None if ":streamGenerateContent" in request.path else Answer({}, 404)

    def results(self, body):
        return sum("functionResponse" in part for content in body["contents"] for part in content["parts"])

    def call(self, verb, first, text=""):
        if verb == "write":
            return {"name": "write_file", "args": {"file_path": first, "content": text}}
        return {"name": "run_shell_command", "args": {"command": first}}

    def reply(self, call, number):
        return _events(self._candidate({"functionCall": call} if call else {"text": "All done."}))

    def _candidate(self, part):
        usage = {"promptTokenCount": READ, "candidatesTokenCount": WRITTEN, "totalTokenCount": READ + WRITTEN}
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        return {"candidates": [candidate], "usageMetadata": usage}

    def error(self, kind):
        rpc = "type.googleapis.com/google.rpc"
        daily = {"@type": f"{rpc}.QuotaFailure", "violations": [{"quotaId": "GenerateRequestsPerDayPerProject"}]}
        bad_key = {"@type": f"{rpc}.ErrorInfo", "reason": "API_KEY_INVALID", "domain": "googleapis.com"}
        code, status, text, details = {
            "rate_limit": (429, "RESOURCE_EXHAUSTED", "Resource has been exhausted.", []),
            "usage_limit": (429, "RESOURCE_EXHAUSTED", "You exceeded your current quota.", [daily]),
            "overloaded": (503, "UNAVAILABLE", "The model is overloaded. Please try again later.", []),
            "login": (400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key.", [bad_key]),
            "bad_request": (400, "INVALID_ARGUMENT", "Request contains an invalid argument.", []),
        }[kind]
        return Answer({"error": {"code": code, "status": status, "message": text, "details": details}}, code)
