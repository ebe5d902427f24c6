"""A scripted ACP agent, run as a process of its own. It speaks the wire format itself, so it starts at once.

`acp_coder(step, ...)` gives a delegate's config. Each step is a mapping with one of these keys:

    say: TEXT               stream a piece of its reply
    sh: SCRIPT              run a shell script in the folder, with the prompt on stdin; its output is said
    ask: TOOL_CALL          ask for permission and say "<chosen KIND>"; the steps in `then` run only if allowed;
                            `options` lists the kinds on offer, and with `quiet` it says nothing
    update: UPDATE          send any session update
    cost: AMOUNT            report the cost so far, in `currency` (USD)
    tokens: N               report this many when the turn ends
    sleep: SECONDS          wait, or until cancelled
    stderr: TEXT            print it `times` times
    print: LINE             print it on stdout as it is, `times` times, with `pad` x's in place of "<pad>"
    stop: REASON            end the turn, with any stop reason
    error: MESSAGE          answer the prompt with an error, which may have a `code` and `data`
    notify: METHOD          send any notification, with `params`
    given: PATH             the steps in `then` run only if that file exists
    exit: STATUS            die

With no steps of its own, it takes the prompt as a JSON list of them. With `login`, it needs that auth method first.
"""

import itertools
import json
import os
import queue
import subprocess
import sys
import threading

KINDS = ["allow_always", "reject_always", "allow_once", "reject_once"]


def acp_coder(*steps, login="", **settings):
    script = json.dumps({"steps": steps, "login": login})
    return {"type": "acp", "command": sys.executable, "args": ["-I", __file__, script], **settings}


class TurnOver(Exception):
    pass


class Agent:
    def __init__(self, steps, login):
        self.steps, self.login = steps, login
        self.inbox, self.cancelled, self.ids = queue.Queue(), threading.Event(), itertools.count(1)
        self.folder = self.prompt = self.tokens = None

    def listen(self):
        for line in sys.stdin.buffer:
            message = json.loads(line)
            if message.get("method") == "session/cancel":
                print("the turn was cancelled", file=sys.stderr, flush=True)
                self.cancelled.set()
            elif "id" in message:
                self.inbox.put(message)
        self.inbox.put(None)

    def serve(self):
        threading.Thread(target=self.listen, daemon=True).start()
        while request := self.inbox.get():
            self.send(id=request["id"], **self.answer(request["method"], request["params"]))

    def answer(self, method, params):
        if method == "initialize":
            methods = [{"id": self.login, "name": "A key"}] if self.login else []
            return {"result": {"protocolVersion": 1, "agentCapabilities": {}, "authMethods": methods}}
        if method == "authenticate" and params["methodId"] == self.login:
            self.login = ""
            return {"result": {}}
        if self.login:
            return {"error": {"code": -32000, "message": "Authentication required"}}
        if method == "session/new":
            self.folder = params["cwd"]
            return {"result": {"sessionId": "s"}}
        self.prompt = "".join(block["text"] for block in params["prompt"])
        try:
            self.play([*(self.steps or json.loads(self.prompt)), {"stop": "end_turn"}])
        except TurnOver as over:
            return over.args[0]

    def play(self, steps):
        for step in steps:
            step = {"stop": "cancelled"} if self.cancelled.is_set() else step
            (verb,) = (key for key in step if hasattr(self, f"do_{key}"))
            getattr(self, f"do_{verb}")(step[verb], **{key: step[key] for key in step if key != verb})

    def send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)

    def do_update(self, update):
        self.send(method="session/update", params={"sessionId": "s", "update": update})

    def do_say(self, text):
        self.do_update({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": text}})

    def do_sh(self, script):
        done = subprocess.run(
            ["sh", "-c", script], cwd=self.folder, input=self.prompt.encode(), stdout=subprocess.PIPE, check=False
        )
        self.do_say(done.stdout.decode())

    def do_ask(self, call, then=(), options=KINDS, quiet=False):
        number = next(self.ids)
        offered = [{"optionId": str(index), "name": "Choose", "kind": kind} for index, kind in enumerate(options)]
        params = {"sessionId": "s", "toolCall": {"toolCallId": f"call-{number}", **call}, "options": offered}
        self.send(id=number, method="session/request_permission", params=params)
        outcome = self.inbox.get()["result"]["outcome"]
        chosen = options[int(outcome["optionId"])] if outcome["outcome"] == "selected" else "cancelled"
        if not quiet:
            self.do_say(f"<{chosen}>")
        if chosen.startswith("allow"):
            self.play(then)

    def do_cost(self, amount, currency="USD"):
        cost = {"amount": amount, "currency": currency}
        self.do_update({"sessionUpdate": "usage_update", "used": 1, "size": 100, "cost": cost})

    def do_tokens(self, tokens):
        self.tokens = tokens

    def do_sleep(self, seconds):
        self.cancelled.wait(seconds)

    def do_stderr(self, text, times=1):
        print(text * times, file=sys.stderr, flush=True)

    def do_print(self, line, times=1, pad=0):
        print((line.replace("<pad>", "x" * pad) + "\n") * times, end="", flush=True)

    def do_stop(self, reason):
        usage = {"totalTokens": self.tokens, "inputTokens": self.tokens, "outputTokens": 0}
        raise TurnOver({"result": {"stopReason": reason, **({} if self.tokens is None else {"usage": usage})}})

    def do_error(self, message, code=-32603, data=None):
        raise TurnOver({"error": {"code": code, "message": message, "data": data}})

    def do_notify(self, method, params):
        self.send(method=method, params=params)

    def do_given(self, path, then):
        if os.access(path, os.F_OK):
            self.play(then)

    def do_exit(self, status):
        os._exit(status)


if __name__ == "__main__":
    Agent(**json.loads(sys.argv[1])).serve()
