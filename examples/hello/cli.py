from protoagent.sdk import Client, TokenOption, UrlOption, say


def hello(name: str, url: UrlOption = None, token: TokenOption = None) -> None:
    say(Client(url, token).call("hello_greet", name=name)["text"])
