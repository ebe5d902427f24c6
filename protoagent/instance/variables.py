"""The environment variables that belong to one instance. A PM's local members do not inherit them."""

GATEWAY_KEY = "OPENAI_API_KEY"
"""The name of the variable that holds the model gateway's key."""

# Each sets one key of the config.
SETTING_VARIABLES = {
    "A2A_AUTH_TOKEN": ("auth", "token"),
    "A2A_FEDERATION_TOKEN": ("auth", "pm_token"),
    "A2A_PUBLIC_URL": ("a2a", "public_url"),
    "AGENT_NAME": ("identity", "name"),
    "PROTOAGENT_WEBHOOK_URL": ("activity", "webhook_url"),
    "PROTOAGENT_POSTGRES_URL": ("flows", "postgres_url"),
    "PROTOAGENT_HOST": ("network", "bind"),
}
